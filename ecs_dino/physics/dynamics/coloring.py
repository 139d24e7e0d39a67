"""Orders the contacts so that the solver can take four at a time.

Within a colour no contact shares a dynamic body with another, so solving colour by colour gives
the very same result as one by one: up the list, and back down it for those that come late.
"""

import numpy as np

from ecs_dino.jit.compiler import helper, kernel
from ecs_dino.jit.float4 import AHEAD, WIDTH, prefetch
from ecs_dino.jit.records import Array1, Rows
from ecs_dino.physics.collision.planes import LARGEST_IN_ORDER, SOLID, ContactPlane, comes_late

PADDING = 0xFFFF_FFFF  # In `order`, it fills up the last WideContact of a colour.
# A new colour opens after this many contacts, so that each one's bodies are still in the cache.
_COLOR_SIZE = 256


@helper
def _line_up(
    contacts: Rows[ContactPlane], taken: Array1[np.bool_], order: Array1[np.uint32], mixes: bool
) -> tuple[int, int]:
    """List the early ones, a gap, and the late ones backwards. Returns the two ends of the gap."""
    early, late = 0, len(contacts)
    for n in range(len(contacts)):
        prefetch(contacts, n + 2 * AHEAD, 0)
        if contacts[n].role == SOLID and not (len(taken) and taken[n]):
            order[np.uint64(early)] = order[np.uint64(late - 1)] = n
            is_late = mixes & comes_late(contacts[n])
            early, late = early + (not is_late), late - is_late
    return early, late


@kernel
def color_contacts(
    contacts: Rows[ContactPlane], taken: Array1[np.bool_], next_color: Array1[np.uint32],
    color_of: Array1[np.uint32], starts: Array1[np.uint32], order: Array1[np.uint32],
) -> int:  # fmt: skip
    """List the SOLID contacts in `order`, and return the number of WideContacts that they fill.

    Those that are `taken` are left out. That array may be empty.

    `next_color` has an entry for each body that can move, and one more for all the statics. It is
    left above 0 for those in a SOLID contact.
    """
    statics, colors = len(next_color) - 1, 0
    for row in range(len(next_color)):
        next_color[row] = 0
    for n in range(len(contacts)):
        starts[n], color_of[n] = 0, PADDING
    early, late = _line_up(contacts, taken, order, True)
    if early + len(contacts) - late <= LARGEST_IN_ORDER:
        early, late = _line_up(contacts, taken, order, False)
    for turn in range(early + len(contacts) - late):
        place = order[np.uint64(turn + (late - early) * (turn >= early))]
        contact = contacts[place]
        a, b = contact.a, np.uint32(min(contact.b, statics))
        color = max(next_color[a], next_color[b] * (not contact.at_wall), turn // _COLOR_SIZE)
        next_color[a] = next_color[b] = color + 1
        color_of[place], colors = color, max(colors, color + 1)
        starts[np.uint64(color)] += 1
    count = 0
    for color in range(colors):
        starts[color], count = count * WIDTH, count + (starts[color] + WIDTH - 1) // WIDTH
    for at in range(count * WIDTH):
        order[at] = PADDING
    for n in range(len(contacts)):
        if color_of[n] != PADDING:
            at = starts[color_of[n]]
            order[at], starts[color_of[n]] = n, at + 1
    return count
