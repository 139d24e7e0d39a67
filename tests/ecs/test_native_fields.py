"""The fields' machine code does just what their properties do, and nothing else."""

import gc
import math
import os
import sys
import tracemalloc
import weakref
from fractions import Fraction

import numpy as np
import pytest
from scripts import ROOT, python, without_display

from ecs_dino import World, checked, checks, component, on_change
from ecs_dino import components as c
from ecs_dino.ecs.native import cells
from ecs_dino.geometry import Box
from ecs_dino.graphics import Image
from ecs_dino.systems import physics_systems


class Metres(float):
    pass


@component
class Gauge:
    level: float = 0.0
    count: int = 0
    is_on: bool = False
    share: float = checked(checks.fraction, default=0.5)
    mask: int = checked(checks.layer_bits, default=1)
    even: int = checked(lambda name, value: value - value % 2, default=0)
    told: float = 0.0
    tellings: int = 0

    @on_change("told")
    def _tell(self):
        self.tellings += 1


IMAGE = Image(np.zeros((2, 2, 4), np.uint8))
VALUES = [
    *(0, 1, -1, 3, 2**32, 2**53 - 1, 2**53 + 1, -(2**53) - 1, 2**63 - 1, -(2**63), 2**63, 10**400),
    *(0.0, -0.0, 0.25, 1.0, -2.5, 5e-324, sys.float_info.max, math.inf, -math.inf, math.nan),
    *(True, False, None, "1", Metres(0.5), Fraction(1, 2), np.float64("nan"), np.int64(2)),
]


@pytest.fixture
def native(skip_unless_ci):
    if os.environ.get("ECS_DINO_PLAIN_FIELDS") == "1":
        pytest.skip("the machine code is switched off")
    if cells is None:
        skip_unless_ci("pip found no C compiler")


def parts(is_static):
    place = (c.Position(1, 2), c.Collider(Box(4, 4)), c.PrevPosition(1, 2), c.Acceleration())
    others = Gauge(), c.Sprite(IMAGE), c.Health(3), c.Intent()
    return *place, *others, c.Static() if is_static else c.Character()


def outcome(is_static, kind, name, value, *, by_property):
    world = World(physics_systems())
    world.spawn(Gauge(), c.Position(50, 50))  # So that its rows are not the first.
    part = world.get(world.spawn(*parts(is_static)), kind)
    world.query_point((0, 0))
    try:
        getattr(kind, name).fset(part, value) if by_property else setattr(part, name, value)
        error = None
    except (TypeError, ValueError, OverflowError) as raised:
        error = repr(raised)
    read = getattr(kind, name).fget(part) if by_property else getattr(part, name)
    table = part._slot.table
    told = getattr(table, "stale_trees", 0), len(getattr(table, "changed_statics", ()))
    return error, repr(read), type(read), table.rows.tobytes(), told


@pytest.mark.parametrize("is_static", [False, True])
def test_every_write_ends_as_the_propertys_does(native, is_static):
    kinds = map(type, parts(is_static))
    fields = [(k, name) for k in kinds for name, it in vars(k).items() if type(it) is cells.Cell]
    assert {(Gauge, "count"), (Gauge, "is_on"), (c.Position, "x")} <= set(fields)
    for kind, name in fields:
        for value in VALUES:
            quick = outcome(is_static, kind, name, value, by_property=False)
            assert quick == outcome(is_static, kind, name, value, by_property=True), (name, value)


def test_a_field_follows_its_row_as_the_table_grows_and_shrinks():
    world, gauges = World(), [Gauge(n + 0.5, n) for n in range(300)]
    entities = [world.spawn(gauge, c.Position(0, 0)) for gauge in gauges]
    world.despawn(*entities[::3])
    for gauge in gauges:
        gauge.level += gauge.count
    assert [gauge.level for gauge in gauges] == [2 * n + 0.5 for n in range(300)]
    assert sorted(world.columns(Gauge)["level"]) == [2 * n + 0.5 for n in range(300) if n % 3]


def test_a_nan_is_refused_by_name_and_a_field_cannot_be_deleted():
    World().spawn(position := c.Position(1, 2))
    with pytest.raises(ValueError, match=r"Position\.y must be"):
        position.y = math.nan
    with pytest.raises(AttributeError):
        del position.y
    assert position.y == 2


def test_a_subclass_can_still_pass_its_writes_on_to_object():
    class Snapped(c.Intent):
        def __setattr__(self, name, value):
            object.__setattr__(self, name, round(value))

    (world := World()).spawn(intent := Snapped())
    intent.move = 0.7
    assert world.columns(c.Intent)["move"].tolist() == [1]


def test_a_misspelling_is_blamed_on_its_own_line():
    with pytest.warns(UserWarning, match="Did you mean jump") as caught:
        c.Intent().jupm = True
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("name", "value"),
    [("start", -8), ("start", 10**6), ("start", 2**70), ("start", None), ("table", "other")],
)
def test_a_damaged_slot_sends_it_to_no_other_memory(native, name, value):
    World().spawn(gauge := Gauge(1.5))
    table = gauge._slot.table
    setattr(gauge._slot, name, value)
    if name == "table":
        with pytest.raises(AttributeError):
            gauge.level = 2.5
    else:  # The property goes by `row`.
        gauge.level += 1.0
        assert table.rows["level"].tolist() == [2.5]


def test_a_cell_refuses_an_object_of_another_class(native):
    with pytest.raises(AttributeError):
        vars(Gauge)["level"].__get__(3.0)
    with pytest.raises(AttributeError):
        vars(c.Position)["x"].__set__(object(), 1.0)


def test_no_reference_and_no_memory_leaks(native):
    world, free = World(), Gauge()
    world.spawn(gauge := Gauge(), position := c.Position(0, 0), intent := c.Intent())
    number, large, bad = float("1.25"), int("1000000"), float("nan")

    def use():
        for each in (gauge, free):
            each.level, each.count, each.is_on, each.told = number, large, True, number
            assert (each.level, each.count, each.is_on) == (number, large, True)
        position.x, intent.move, intent._note = number, 1.0, large
        position._slot.table.stale_trees = large
        position.y = position.x
        for each, name in ((gauge, "level"), (position, "x")):
            with pytest.raises(ValueError, match="must be"):
                setattr(each, name, bad)
        cells.Memory(position._slot.table.buffer)

    table = position._slot.table
    watched = [gauge, free, position, position._slot, table, table.memory, table.buffer]
    watched += number, large, bad, intent, c.Intent._setters, vars(c.Position)["x"], cells.Memory

    def measure():
        for _ in range(2000):
            use()
        gc.collect()
        return [*map(sys.getrefcount, watched)], tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        (counts, size), (later_counts, later_size) = measure(), measure()
    finally:
        tracemalloc.stop()
    assert later_counts == counts
    assert later_size - size < 2000  # Under a byte a use.


def test_a_class_and_a_tables_memory_are_freed(native):
    @component
    class Passing:
        x: float = 0.0

    (world := World()).spawn(passing := Passing())
    gone = weakref.ref(Passing), weakref.ref(passing._slot.table.data)
    del Passing, passing, world
    gc.collect()
    assert [each() for each in gone] == [None, None]


PLAY = """
from benchmarks.keep_player import Player
from ecs_dino.ecs.native import cells
from ecs_dino.testing import choose
player = Player()
choose(player.app.world, "New game")
player.play_until(lambda: player.app.world.steps == 500)
print(cells is None, player.app.world.state_hash())
"""


def test_a_game_plays_the_same_without_the_machine_code(native):
    settings = (without_display(ECS_DINO_PLAIN_FIELDS=each) for each in "01")
    quick, plain = (python("-c", PLAY, cwd=ROOT, env=each).stdout.split() for each in settings)
    assert (quick[0], plain[0]) == ("False", "True")
    assert quick[1] == plain[1]
