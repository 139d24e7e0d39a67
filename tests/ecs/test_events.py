import time
from dataclasses import dataclass

import pytest
from scenery import block, floor

from ecs_dino import CharacterEvent, ContactEvent, System, World
from ecs_dino.components import PrevPosition, Static, body
from ecs_dino.ecs import handlers
from ecs_dino.geometry import Box, Circle
from ecs_dino.systems import physics_systems
from ecs_dino.testing import record_events, run_system


@dataclass
class Scored:
    points: int


class Bonus(Scored):
    pass


class Tag:
    pass


class Scorer(System):
    def process(self, dt):
        self.world.emit(Scored(self.world.steps))


class Reader(System):
    presentation = True

    def __init__(self):
        self.seen = []

    def process(self, dt):
        self.seen.append([event.points for event in self.world.events_of(Scored)])


def resting(*systems):
    world = World([*physics_systems(), *systems])
    floor(world)
    return world, world.spawn(*body(0, 0, Box(9, 9)))


def test_handlers_hear_any_object_after_the_step_in_order(world):
    heard = []
    world.on(Scored, lambda event: heard.append(("class", event.points, world.steps)))
    world.on(Bonus, lambda event: heard.append("subclass"))
    world.on("scored", heard.append)
    for event in (Bonus(5), "scored", Scored(1), "other"):
        world.emit(event)
    assert heard == []
    world.step(2)
    assert heard == [("class", 5, 1), "subclass", "scored", ("class", 1, 1)]


def test_each_system_reads_each_event_once_wherever_it_is_listed():
    world = World([before := Reader(), Scorer(), after := Reader()])
    world.step(2)
    world.emit(Scored(9))
    world.step()
    assert (before.seen, after.seen) == ([[], [0], [1, 9]], [[0], [1], [9, 2]])
    assert world.events_of(Scored) == [Scored(9), Scored(2)]


def test_a_test_can_hand_a_system_its_events(world):
    reader = Reader()
    for points in (1, 2):
        world.emit(Scored(points))
        run_system(world, reader, steps=2)
    assert reader.seen == [[1], [], [2], []]


def test_what_a_handler_emits_is_heard_in_the_same_step_and_a_loop_is_stopped(world, monkeypatch):
    monkeypatch.setattr(handlers, "MAX_FOLLOW_UPS", 50)
    heard = record_events(world, Scored)
    world.on(Scored, lambda event: event.points and world.emit(Scored(event.points - 1)))
    world.emit(Scored(2))
    world.step()
    assert heard == [Scored(2), Scored(1), Scored(0)]
    world.emit(Scored(-1))
    with pytest.raises(RuntimeError, match="Does one emit what it handles"):
        world.step()
    world.step()
    assert world.steps == 3


def test_events_that_await_their_handlers_are_in_snapshots_and_hashes(world):
    heard, before = record_events(world, Scored), world.state_hash()
    world.emit(Scored(1))
    saved = world.snapshot()
    assert world.state_hash() != before
    world.step()
    world.restore(saved)
    world.step(2)
    assert heard == [Scored(1)] * 2


def test_the_log_does_not_grow_for_ever():
    world = World([Scorer()])
    for _ in range(100):
        world.step()
    assert len(world._log.entries) < 20


def test_built_in_events_also_go_by_class():
    world, box = resting()
    heard = record_events(world, ContactEvent, CharacterEvent)
    world.emit(CharacterEvent("hurt", box))
    world.step()
    assert heard == [ContactEvent("enter", 1, box), CharacterEvent("hurt", box)]


def test_contacts_between_two_types_come_as_arrays():
    world = World(physics_systems((0, 0)))
    first = world.spawn(*body(0, 14, Circle(5)), Tag())
    walls = [block(world, x - 5, 0, 10, 10) for x in (0, 50, 100)]
    world.spawn(*body(50, 14, Circle(5)))
    last = world.spawn(*body(100, -4, Circle(5)), Tag())
    world.step()
    tagged, struck, normals = world.events_between(Tag, Static)
    assert (tagged.tolist(), struck.tolist()) == ([first, last], walls[::2])
    assert normals.tolist() == [[0, 1], [0, -1]]
    assert world.events_between(Static, Tag)[2].tolist() == [[0, -1], [0, 1]]
    assert len(world.events_between(None, None)[0]) == 3
    assert len(world.events_between(Tag, Static, "exit")[0]) == 0
    world.despawn(walls[0])
    world.emit(ContactEvent("exit", 77, last, (1, 0)))
    world.step()
    tagged, left, normals = world.events_between(Tag, None, "exit")
    assert (tagged.tolist(), left.tolist()) == ([last, first], [77, walls[0]])


def test_the_other_handlers_get_their_exits_after_an_off_and_a_restore():
    (world, box), exits = resting(), []
    other = world.on("enter", lambda event: None)
    world.on("exit", exits.append, between=(Static, PrevPosition))
    world.step(3)
    saved = world.snapshot()
    world.off("enter", other)
    world.restore(saved)
    world.despawn(box)
    world.step()
    assert exits == [ContactEvent("exit", 1, box)]


@pytest.mark.parametrize("culprit", ["system", "handler"])
def test_an_exception_loses_no_event_and_repeats_none(culprit):
    def fail_once(*_):
        if not failures:
            failures.append(1)
            raise OSError

    system, failures = Scorer(), []
    system.process = fail_once
    world, box = resting(*[system] * (culprit == "system"))
    earlier = record_events(world)
    world.on("enter", fail_once)
    later = record_events(world)
    with pytest.raises(OSError, match=r"^"):
        world.step()
    world.step(2)
    world.despawn(box)
    world.step()
    assert [event.kind for event in earlier] == [event.kind for event in later] == ["enter", "exit"]


def test_an_event_visits_only_the_handlers_of_its_own_entities(monkeypatch):
    world, heard, visits = World(physics_systems()), [], []
    as_seen = handlers.Handlers._as_seen
    monkeypatch.setattr(handlers.Handlers, "_as_seen", lambda *a: visits.append(1) or as_seen(*a))
    floor(world)
    boxes = world.spawn_many([(n * 10 - 5000, 0) for n in range(1000)], *body(0, 0, Box(5, 5)))
    for box in boxes:
        world.on("enter", lambda event: heard.append(event.a), between=(box, Static))
    world.step()
    assert (heard, len(visits)) == (boxes, 1000)


def test_handlers_show_in_the_timings(monkeypatch):
    (world, _), clock = resting(), [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    world.on("enter", lambda event: clock.insert(0, 0.05))
    world.timings = {}
    world.step()
    assert (world.timings["handlers"], world.timings["VerletSystem"]) == (0.05, 0)


@pytest.mark.parametrize(
    ("name", "ours"),
    [("entered", "enter"), ("Enter", "enter"), ("jump", "jumped"), ("lands", "landed")],
)
def test_a_games_own_event_may_have_a_name_like_one_of_ours(world, name, ours):
    heard = []
    with pytest.warns(UserWarning, match=f"built-in '{ours}'"):
        world.on(name, heard.append)
    world.emit(name)
    world.step()
    assert heard == [name]
