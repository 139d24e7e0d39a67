"""Orders the contacts so that the solver can take four at a time.

Within a wave no contact shares a dynamic body with another, and each body meets its contacts in
their own order. Solving wave by wave therefore gives the very same result as one by one.
"""

import numpy as np

from ecs_dino.jit.compiler import kernel
from ecs_dino.jit.float4 import AHEAD, WIDTH, prefetch
from ecs_dino.jit.records import Array, Rows
from ecs_dino.physics.collision.narrow import SOLID, ContactPlane

NO_CONTACT = 0xFFFF_FFFF  # Pads a wave to a whole number of bundles.
# A new wave opens after this many contacts, so that each one's bodies are still in the cache.
_COLOR_SIZE = 256


@kernel
def color_contacts(
    contacts: Rows[ContactPlane], next_color: Array, color_of: Array, starts: Array, order: Array
) -> int:
    """List the blocking contacts in `order`, and return the number of bundles that they fill.

    `next_wave` has an entry for each body that can move, and one more for all the statics. It is
    left above 0 for those in a blocking contact.
    """
    statics, colors = len(next_color) - 1, 0
    for row in range(len(next_color)):
        next_color[row] = 0
    for n in range(len(contacts)):
        starts[n] = 0
    for n in range(len(contacts)):
        prefetch(contacts, n + 2 * AHEAD, 0)
        contact, color_of[n] = contacts[n], NO_CONTACT
        if contact.role == SOLID:
            a, b = contact.a, np.uint32(min(contact.b, statics))
            color = max(next_color[a], next_color[b] * (not contact.at_wall), n // _COLOR_SIZE)
            next_color[a] = next_color[b] = color + 1
            color_of[n], colors = color, max(colors, color + 1)
            starts[np.uint64(color)] += 1
    bundles = 0
    for color in range(colors):
        starts[color], bundles = bundles * WIDTH, bundles + (starts[color] + WIDTH - 1) // WIDTH
    for place in range(bundles * WIDTH):
        order[place] = NO_CONTACT
    for n in range(len(contacts)):
        if color_of[n] != NO_CONTACT:
            place = starts[color_of[n]]
            order[place], starts[color_of[n]] = n, place + 1
    return bundles
