import pytest
from scripts import python

GAME = """
import pickle
from dataclasses import dataclass
import gymnasium
from ecs_dino import World, component, system
from ecs_dino.components import Position
from ecs_dino.gym import GameEnv

{decorator}
class Ship:
    fuel: float = 10

@dataclass
class Burnt:
    fuel: float = 0

@system
def burn(ship: Ship, burnt: Burnt):
    ship.fuel -= 1
    burnt.fuel += 1

def act(world, action):
    world.single(Ship)[1].fuel -= int(action) * COST

if __name__ == "__main__":
    COST = 3

    class Local:
        pass

    def build(seed):
        world = World([burn])
        world.resources[Burnt] = Burnt()
        world.spawn(Position(0, 0), Ship(), Local())
        return world

    observe = lambda world: [world.single(Ship)[1].fuel]
    env = GameEnv(build, act, observe, lambda world: world.resources[Burnt].fuel, 2)
    envs = gymnasium.make_vec(env.spec, 2, "async", vector_kwargs=dict(context="spawn"))
    envs.reset(seed=0)
    seen, rewards, *_ = envs.step([0, 1])
    envs.close()
    twin = gymnasium.make(pickle.loads(pickle.dumps(env.spec)))
    print(*seen[:, 0], *rewards, *twin.reset()[0])
"""


@pytest.mark.parametrize("decorator", ["@component", "@dataclass"])
def test_a_game_in_the_main_script_runs_in_spawned_processes(tmp_path, decorator):
    (tmp_path / "game.py").write_text(GAME.format(decorator=decorator))
    assert python("game.py", cwd=tmp_path).stdout.split() == ["9.0", "6.0", "1.0", "1.0", "10.0"]
