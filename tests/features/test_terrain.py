import pytest

from ecs_dino import World
from ecs_dino.components import Collider, Position, Static, Terrain, View
from ecs_dino.geometry import Box
from ecs_dino.systems import PerlinChunks, ScrollSystem, TerrainSystem


def terrain(seed, length):
    """The boxes of a default course: ground, platforms and cacti, as (left, right, bottom, top)."""
    world = World([TerrainSystem()])
    world.spawn(View(width=length), Terrain(seed=seed))
    world.step()
    found = {"ground": [], "platform": [], "cactus": []}
    for _, place, collider in world.query(Position, Collider):
        left, bottom, right, top = collider.shape.bounds
        kind = "cactus" if collider.sensor else "platform" if collider.one_way else "ground"
        found[kind].append((place.x + left, place.x + right, place.y + bottom, place.y + top))
    return found


def test_chunks_are_200_px_wide_and_reach_500_px_past_the_view():
    found = terrain(0, 800)
    assert sorted(left // 200 for left, *_ in found["ground"] + found["platform"]) == list(range(7))


def test_heights_vary_over_the_whole_range_and_there_are_platforms():
    found = terrain(1, 100_000)
    tops = [top for *_, top in found["ground"]]
    assert 10 <= min(tops) < 14
    assert 86 < max(tops) <= 90
    assert len(found["platform"]) > 20
    assert all(80 <= right - left <= 160 for left, right, *_ in found["platform"])


def test_each_cactus_stands_on_ground_that_goes_on_both_ways():
    found = terrain(2, 100_000)
    tops = {left // 200: top for left, _, _, top in found["ground"]}
    assert len(found["cactus"]) > 50
    for left, _, bottom, _ in found["cactus"][:-1]:
        assert bottom == tops[left // 200]
        assert {left // 200 - 1, left // 200 + 1} <= tops.keys()


def test_a_course_depends_on_its_seed():
    assert terrain(5, 4000) == terrain(5, 4000) != terrain(6, 4000)


def test_generation_is_endless_in_constant_memory():
    world = World([ScrollSystem(), TerrainSystem()])
    view = View(speed=6000)
    world.spawn(view, Terrain())
    for _ in range(20):
        world.step(100)
        places = [place.x for _, place in world.query(Position)]
        assert max(places) > view.x + 800
        assert len(places) <= 14  # 1,400 px spans 9 chunks at most, and half can have a cactus.
    assert view.x == pytest.approx(200_000)


def stairs(chunk):
    chunk.spawn(Position(chunk.x, chunk.y + 10 * chunk.index), Collider(Box(50, 10)), Static())
    return 50 + chunk.random.randrange(2) * 50


def test_a_users_generator_fills_each_view_and_survives_a_restore():
    world = World([ScrollSystem(), TerrainSystem()])
    for y in (0, 5000):
        world.spawn(View(y=y), Terrain(stairs, seed=4))
    world.step(30)
    saved = world.snapshot()
    world.step(200)
    expected = world.state_hash()
    world.restore(saved)
    world.step(200)
    assert world.state_hash() == expected
    low = [(x, y) for _, (x, y) in world.query(Position) if y < 5000]
    assert low == [(x, y - 5000) for _, (x, y) in world.query(Position) if y >= 5000]


@pytest.mark.parametrize(
    ("width", "message"), [(0, "greater than 0"), (None, "got None"), (1e-9, "10,000 chunks")]
)
def test_a_generator_that_makes_no_progress_is_an_error_and_not_a_hang(width, message):
    world = World([TerrainSystem()])
    world.spawn(View(), Terrain(lambda chunk: width))
    with pytest.raises((TypeError, ValueError), match=message):
        world.step()


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match=r"PerlinChunks\.width"):
        PerlinChunks(width=0)
    with pytest.raises(TypeError, match=r"Terrain\.generator"):
        Terrain(7)
