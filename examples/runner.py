"""How the runner is assembled: the game's own course and rules, with plain shapes for pictures.

Space jumps and Down ducks. After a death it goes back to a snapshot of the start.
"""

from ecs_dino import System, World
from ecs_dino.app import App
from ecs_dino.components import Camera, Intent, Position, Terrain, Text, View
from ecs_dino.runner import Course, Dino, RulesSystem, Tuning, dino
from ecs_dino.systems import RenderSystem, ScrollSystem, TerrainSystem, platformer_systems

SEED, SIZE = 7, (960, 540)
tuning = Tuning()


class PlayerSystem(System):
    def process(self, dt: float) -> None:
        keys = self.world.input
        for _, _, intent in self.world.query(Dino, Intent):
            intent.jump, intent.down = keys.held("jump"), keys.held("down")


world = World(
    [
        PlayerSystem(),  # Or JumpAISystem(), with a JumpAI on the dino.
        ScrollSystem(),  # Moves the view, paces the dino and despawns what is left behind.
        TerrainSystem(),  # Asks the course for chunks ahead of the view.
        *platformer_systems(gravity=(0, -tuning.gravity)),
        RulesSystem(),  # Ends the run at an obstacle, a wall or a pit.
        RenderSystem(SIZE, show_colliders=True),
    ]
)
view = View(
    0, 0, SIZE[0], tuning.start_speed, acceleration=tuning.acceleration, top_speed=tuning.top_speed
)
# Any function that takes a Chunk can stand in for the Course.
course = world.spawn(view, Terrain(Course(SEED, tuning)))
player = world.spawn(*dino(course, 0, tuning))
camera, label = Camera(SIZE[0] / 2, SIZE[1] / 2), Text("", size=24, hud=True)
world.spawn(camera)
world.spawn(Position(20, SIZE[1] - 45), label)
start = world.snapshot()


def after_step() -> None:
    if world.get(player, Dino).cause:
        world.restore(start)
        camera.x = SIZE[0] / 2
        camera.snap()
    camera.x, label.text = view.x + SIZE[0] / 2, f"{view.x:.0f} px"


if __name__ == "__main__":
    app = App(world, title="Runner")
    app.after_step = after_step
    app.run()
