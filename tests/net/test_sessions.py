"""Sessions on a network in memory, against one game at home with the same presses."""

import contextlib
import os
import random
import runpy
from dataclasses import dataclass, field

import pytest
from scripts import ROOT

from ecs_dino import System, World
from ecs_dino import components as c
from ecs_dino.app import App
from ecs_dino.net import Desync, PlayerLeft, Session, SimulatedNetwork

DINO_BALL = runpy.run_path(str(ROOT / "examples" / "dino_ball.py"))
ACTIONS = "left", "right", "down", "jump", "fire"
BAD = {"latency": 0.1, "jitter": 0.03, "loss": 0.05}


def timetable(player, steps):
    """What the player holds at each step. Mostly they run at the other goal."""
    rng, held, table = random.Random(player), set(), []
    for _ in range(steps + 1):
        if rng.random() < 0.12:
            held = held ^ {rng.choice(ACTIONS)}
        table.append(held)
    return table


class Player:
    """Presses for a step `delay` steps ahead, so that a wait changes nothing."""

    def __init__(self, world, link, steps, delay=2, **options):
        self.session, self.world = Session(world, link, delay=delay, **options), world
        self.table, self.goal, self.delay = timetable(link.player, steps + delay), steps, delay
        self.table[:delay] = [set()] * delay
        self.waits, self.rollbacks, self.held = 0, [], set()

    def tick(self):
        """Returns whether it has finished."""
        session = self.session
        if session.steps == self.goal:
            return session.sync()
        wanted = self.table[session.steps + self.delay]
        for action in sorted(wanted ^ self.held):
            self.world.input.press(action, value=action in wanted)
        self.held = wanted
        self.waits += not session.step()
        self.rollbacks.append(session.rolled_back)
        return False


def play(network, players, rates=(1, 1, 1, 1), each_frame=lambda frame: None):
    owed = [0.0] * len(players)
    for frame in range(4 * players[0].goal + 1000):
        network.advance(1 / 60)
        each_frame(frame)
        finished = []
        for n, player in enumerate(players):
            owed[n], is_done = owed[n] + rates[n], False
            while owed[n] >= 1:
                owed[n], is_done = owed[n] - 1, player.tick()
            finished.append(is_done)
        if all(finished):
            return
    raise AssertionError(f"Stuck at {[each.session.steps for each in players]}.")


def at_home(world, players, steps, leaves=None):
    for step in range(steps):
        for player in players:
            number = player.session.player
            has_left = leaves and number in leaves and step >= leaves[number]
            if has_left and step == leaves[number]:
                world.emit(PlayerLeft(number))
            for action in ACTIONS:
                world.input.press(
                    action, number, value=not has_left and action in player.table[step]
                )
        world.step()
    return world


@pytest.mark.slow
@pytest.mark.parametrize("count", [2, 4])
def test_dino_ball_over_a_bad_link_ends_as_it_does_at_home(count):
    network = SimulatedNetwork(count, **BAD, seed=count)
    steps = 10_000 if os.environ.get("ECS_DINO_NO_SKIPS") else 1_200  # CI has the time.
    players = [Player(DINO_BALL["build"](count), link, steps) for link in network.links]
    play(network, players)
    kicks_heard, DINO_BALL["KICK"].plays = DINO_BALL["KICK"].plays, 0
    home = at_home(DINO_BALL["build"](count), players, steps)
    assert {each.world.state_hash() for each in players} == {home.state_hash()}
    assert [each.session.desync for each in players] == [None] * count
    assert max(players[0].rollbacks) == 8
    assert players[0].waits < steps / 10
    assert 0 < kicks_heard < 2 * count * DINO_BALL["KICK"].plays  # A wrong guess may add one.
    DINO_BALL["KICK"].plays = 0


@dataclass
class Log:
    seen: list = field(default_factory=list)
    total: int = 0
    leaves: dict = field(default_factory=dict)


class Tally(System):
    """Cheap, and swayed by every press of every player."""

    def process(self, dt):
        world, log = self.world, self.world.resources[Log]
        for event in world.events_of(PlayerLeft):
            log.leaves[event.player] = world.steps
        for player in range(4):
            world.input.consume("down", player)
            for action in ACTIONS:
                ways = world.input.pressed, world.input.held, world.input.released
                seen = sum(way(action, player) << n for n, way in enumerate(ways))
                log.total = (
                    31 * log.total + seen + world.input.is_consumed(action, player)
                ) % 2**61


def tally():
    world = World([Tally()])
    world.resources[Log] = Log()
    return world


@pytest.mark.parametrize("seed", range(12))
def test_any_link_delay_and_window_gives_the_same_game(seed):
    rng = random.Random(seed)
    link = {"latency": rng.choice([0, 0.03, 0.2]), "loss": rng.choice([0, 0.4])}
    network = SimulatedNetwork(rng.randint(2, 4), **link, jitter=link["latency"], seed=seed)
    players = [
        Player(tally(), each, 80, rng.choice([0, 1, 6]), max_rollback=rng.choice([0, 1, 8, 20]))
        for each in network.links
    ]
    play(network, players, [rng.choice([1, 1.3]) for _ in players])
    home = at_home(tally(), players, 80)
    assert {each.world.state_hash() for each in players} == {home.state_hash()}


def test_with_a_link_quicker_than_the_delay_nothing_is_run_twice():
    network = SimulatedNetwork(latency=0.01)
    players = [Player(tally(), link, 200, delay=3) for link in network.links]
    play(network, players)
    assert {n for each in players for n in each.rollbacks[20:]} == {0}  # The start is uneven.


def test_a_fast_clock_gives_way_so_that_both_guess_alike():
    network, leads = SimulatedNetwork(latency=0.05), []
    fast, slow = players = [Player(tally(), each, 1500, max_rollback=30) for each in network.links]
    play(
        network, players, (1.03, 1), lambda _: leads.append(fast.session.steps - slow.session.steps)
    )
    assert max(map(abs, leads)) <= 4  # It would be 30.
    assert fast.waits - slow.waits == pytest.approx(0.03 * 1500, abs=6)


@pytest.mark.parametrize("says_goodbye", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_those_who_stay_agree_on_when_each_leaver_left(seed, says_goodbye):
    network = SimulatedNetwork(4, latency=0.06, jitter=0.05, loss=0.3, seed=seed)
    players = [Player(tally(), link, 200, timeout=0.6) for link in network.links]
    quits = {60: players[1], 60 + (1, 9, 40)[seed % 3]: players[2]} if seed else {60: players[1]}

    def quit_when_due(frame):
        if leaver := quits.get(frame):
            leaver.tick = lambda: True
            if says_goodbye:
                leaver.session.close()

    play(network, players, each_frame=quit_when_due)
    leaves = players[0].world.resources[Log].leaves
    assert leaves.keys() == {each.session.player for each in quits.values()}
    assert all(abs(leaves[e.session.player] - e.session.steps) < 12 for e in quits.values())
    home = at_home(tally(), players, 200, leaves)
    assert {e.world.state_hash() for e in players if e not in quits.values()} == {home.state_hash()}


class Cheat(System):
    presentation, at = True, None

    def process(self, dt):
        self.world.resources[Log].total += self.world.steps + 1 == self.at


@pytest.mark.parametrize("step", [0, 1, 37, 38, 99])
def test_both_name_the_step_at_which_their_worlds_parted(step):
    network = SimulatedNetwork(**BAD)
    players = [Player(tally(), link, 130) for link in network.links]
    players[1].world.systems.append(cheat := Cheat())
    cheat.at = step
    players[1].world.resources[Log].total += not step
    with pytest.warns(UserWarning, match=f"parted from this one at step {step}") as caught:
        play(network, players)
    assert [each.session.desync for each in players] == [Desync(step, 1), Desync(step, 0)]
    assert len(caught) == 2


def test_nothing_runs_until_all_have_answered_and_one_may_start_again_meanwhile():
    network = SimulatedNetwork(3, latency=0.02)
    players = [Player(tally(), link, 30, timeout=0.5) for link in network.links]
    for _ in range(90):
        network.advance(1 / 60)
        assert not players[0].session.step()
        assert not players[1].session.step()
    assert players[0].session.waiting_for == [2]
    players[1] = Player(tally(), network.links[1], 30)
    play(network, players)
    assert {e.world.state_hash() for e in players} == {at_home(tally(), players, 30).state_hash()}


def test_an_app_steps_a_session_and_each_players_own_keys_are_that_players():
    network, apps = SimulatedNetwork(), []
    for link in network.links:
        world = World(DINO_BALL["platformer_systems"]())
        for player in range(2):
            world.spawn(c.Position(0, 0), c.Controls(player))
        apps.append(App(Session(world, link)))
    apps[1].bind("left", "q")
    apps[1].world.input.press("q")
    apps[0].world.input.press("stick_right", value=0.75)
    for _ in range(9):
        for app in apps:
            app.step()
    for app in apps:
        moves = [intent.move for _, intent in app.world.query(c.Intent)]
        assert moves == [pytest.approx(0.75, abs=1 / 254), -1]


def test_what_cannot_work_is_named():
    with pytest.raises(ValueError, match="2 to 4 players"):
        Session(World(), SimulatedNetwork(5).links[0])
    with pytest.raises(ValueError, match="delay"):
        Session(World(), SimulatedNetwork().links[0], delay=121)
    session = Session(world := World(), SimulatedNetwork().links[0])
    for n in range(25):
        world.input.bind(f"spell {n}", "q")
    with pytest.raises(ValueError, match="33 actions"), contextlib.closing(session):
        session.step()
    with pytest.raises(RuntimeError, match="closed"):
        session.step()
