"""Where machine code would quietly differ from Python. The plain function is the oracle."""

import math
from dataclasses import dataclass

from scripts import python, without_display

from ecs_dino import World, component, system


@component
class Loot:
    worth: int = 5
    count: int = 1
    x: float = 0
    y: float = 0


@dataclass
class Score:
    total: float = 0
    best: float = 0


def outcomes(function, cases):
    """For each (Loot's fields, Score's), what it leaves or raises: plain, and then compiled."""
    for compiled in (False, True):
        made, found = system(compiled=compiled)(function), []
        for fields, start in cases:
            world = World([made])
            world.resources[Score] = score = Score(*start)
            loot = [Loot(*fields), Loot(*fields)]
            for each in loot:
                world.spawn(each)
            try:
                world.step()
                found.append((repr(loot), repr(score), world.state_hash()))
            except (ArithmeticError, UnboundLocalError, ValueError) as error:
                found.append(type(error))
        yield found


def test_a_float_attribute_of_a_resource_is_left_an_int_when_python_would():
    def tally(loot: Loot, score: Score):
        if loot.count == 0:
            score.total += loot.worth * 2
        elif loot.count == 1:
            score.total += loot.x
        elif loot.count == 2:
            score.total = 0
        elif loot.count == 3:
            bonus = -loot.worth // 2
            score.total = abs(bonus + score.total)
        elif loot.count == 4:
            score.total /= 1
        elif loot.count == 5:
            score.total = max(score.total, loot.x + 1)
        elif loot.count == 6:
            score.total = min(score.total, loot.worth - 4)
        elif loot.count == 7:
            score.total = max(score.total - 2, 0)
        elif loot.count == 8:
            score.total = min(score.total + loot.worth, 6)
        elif loot.count == 9:
            score.total = (score.total + 1) % 4
        elif loot.count == 10:
            score.total = max(score.total - 2.25, 0)
        elif loot.count == 11:
            score.best = max(score.best, score.total + loot.worth)
        score.best -= 1

    cases = [((5, way), (start, 3)) for way in range(13) for start in (0, 0.0, 2, 2.5)]
    plain, compiled = outcomes(tally, cases)
    assert compiled == plain
    assert plain[0][1] == "Score(total=20, best=1)"


def test_a_local_that_has_no_value_raises():
    def chosen(loot):
        for n in range(loot.count):
            if n == 1:
                last = n * 1.5
        return last

    def pick(loot: Loot):
        if loot.worth > 1:
            speed = 50.0
        if loot.worth > 0:
            late = loot.x * 2 + loot.count
        if loot.worth > 0:
            loot.y = late
        if loot.x:
            speed += 1
            loot.y = speed
        elif loot.worth != 1:
            loot.y = chosen(loot)

    fields = (0, 2, 1), (2, 2, 1), (1, 0, 0), (0, 0, 0), (0, 1, 0), (0, 3, 0)
    plain, compiled = outcomes(pick, [(each, ()) for each in fields])
    assert compiled == plain
    assert [n for n, each in enumerate(plain) if each is UnboundLocalError] == [0, 3, 4]


def test_math_raises_what_python_does_and_nothing_else():
    def apply(loot: Loot):
        x, y = loot.x, loot.y
        match loot.count:
            case 0:
                x = math.exp(x)
            case 1:
                x = math.expm1(x)
            case 2:
                x = math.exp2(x)
            case 3:
                x = math.sinh(x)
            case 4:
                x = math.cosh(x)
            case 5:
                x = math.sin(x) + math.cos(x) + math.tan(x)
            case 6:
                x = math.acosh(x)
            case 7:
                x = math.atanh(x)
            case 8:
                x = math.log1p(x)
            case 9:
                x = math.pow(x, y)
            case 10:
                x = abs(x) ** y
            case 11:
                x = math.floor(x)
        loot.worth = int(math.isinf(x)) + 2 * int(math.isnan(x)) + 4 * int(x > 1)

    values = -math.inf, -2000, -1, 0, 0.5, 1, 700, 2000, math.inf
    powers = dict.fromkeys((9, 10), (-1, 0.5, 200, -math.inf))
    cases = [((0, n, x, y), ()) for n in range(12) for x in values for y in powers.get(n, [0])]
    plain, compiled = outcomes(apply, cases)
    assert list(zip(cases, compiled, strict=True)) == list(zip(cases, plain, strict=True))
    assert {OverflowError, ValueError, ZeroDivisionError} <= set(plain)


def test_an_int_that_would_wrap_is_not_stored_but_a_masked_hash_is():
    def grow(loot: Loot):
        if loot.count == 0:
            loot.worth += 1
        elif loot.count == 1:
            doubled = loot.worth * 2
            loot.worth = doubled - 1
        elif loot.count == 2:
            loot.worth = loot.worth**3
        elif loot.count == 3:
            loot.worth -= 2
        elif loot.count == 5:
            loot.worth = (loot.worth * 6364136223846793005 + 1) % 2**32
        elif loot.count == 6:
            loot.worth = loot.worth * 6364136223846793005 % 1009
        else:
            mixed = loot.worth
            for n in range(9):
                mixed = mixed * 6364136223846793005 + n
            loot.worth = mixed & 0xFFFF_FFFF

    over = (2**63 - 1, 0), (2**62 + 1, 1), (-(2**22), 2), (1 - 2**63, 3)
    within = (2**63 - 2, 0), (2**62 - 1, 1), (2**21 - 1, 2), (3 - 2**63, 3), (2**62 + 7, 4)
    within += (2**31, 5), (1, 6)
    plain, compiled = outcomes(grow, [(each, ()) for each in [*over, *within, (3, 6)]])
    assert (plain.pop() is ValueError, compiled.pop()) == (False, OverflowError)
    assert (plain[:4], compiled[:4]) == ([ValueError] * 4, [OverflowError] * 4)
    assert compiled[4:] == plain[4:]
    assert ValueError not in plain[4:]


def test_numbas_switch_runs_systems_as_python_and_still_compiles_kernels(tmp_path):
    game = """
import numba
from ecs_dino import World, system
from ecs_dino.components import Position
from ecs_dino.jit.compiler import kernel

@system(compiled=True)
def show(position: Position):
    print(twice(position.x), numba.config.DISABLE_JIT)

@kernel
def twice(x: float) -> float:
    return max(abs(x) * 2, 0.0)

world = World([show])
world.spawn(Position(-3, 0))
world.step()
"""
    (tmp_path / "game.py").write_text(game)
    env = without_display(NUMBA_DISABLE_JIT="1", NUMBA_CACHE_DIR=str(tmp_path / "cache"))
    assert python("game.py", cwd=tmp_path, env=env).stdout.split() == ["6.0", "1"]
