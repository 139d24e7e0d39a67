import numpy as np

from ecs_dino.graphics.rect_packer import Shelves


def test_rectangles_stay_on_the_page_and_never_overlap():
    shelves, page = Shelves(200, 150), np.zeros((150, 200), int)
    for width, height in np.random.default_rng(0).integers(1, 40, (400, 2)).tolist():
        if (corner := shelves.place(width, height)) is not None:
            page[corner[1] : corner[1] + height, corner[0] : corner[0] + width] += 1
    assert page.max() == 1
    assert page.sum() == shelves.used_area > 0.6 * page.size


def test_a_page_takes_its_own_size_and_no_more():
    assert [Shelves(8, 6).place(*size) for size in ((8, 6), (9, 6), (8, 7))] == [(0, 0), None, None]


def test_short_images_leave_tall_shelves_to_tall_ones():
    shelves = Shelves(100, 100)
    sizes = [(10, 50), (10, 5), (10, 5), (10, 5), (10, 5), (10, 5)] * 10
    assert all(shelves.place(*size) is not None for size in sizes)
