"""Orders the contacts so that the solver can take four at a time.

Within a wave no contact shares a dynamic body with another, and each body meets its contacts in
their own order. Solving wave by wave therefore gives the very same result as one by one.
"""

import numpy as np

from ecs_dino.jit.compiler import kernel
from ecs_dino.jit.float4 import AHEAD, WIDTH, prefetch
from ecs_dino.jit.records import Array, Rows
from ecs_dino.physics.collision.narrow import BLOCKING, Contact

NO_CONTACT = 0xFFFF_FFFF  # Pads a wave to a whole number of bundles.
# A new wave opens after this many contacts, so that each one's bodies are still in the cache.
_WAVE_SIZE = 256


@kernel
def schedule(
    contacts: Rows[Contact], next_wave: Array, wave_of: Array, starts: Array, order: Array
) -> int:
    """List the blocking contacts in `order`, and return the number of bundles that they fill.

    `next_wave` has an entry for each body that can move, and one more for all the statics. It is
    left above 0 for those in a blocking contact.
    """
    statics, waves = len(next_wave) - 1, 0
    for row in range(len(next_wave)):
        next_wave[row] = 0
    for n in range(len(contacts)):
        starts[n] = 0
    for n in range(len(contacts)):
        prefetch(contacts, n + 2 * AHEAD, 0)
        contact, wave_of[n] = contacts[n], NO_CONTACT
        if contact.role == BLOCKING:
            a, b = contact.a, np.uint32(min(contact.b, statics))
            wave = max(next_wave[a], next_wave[b] * (not contact.at_wall), n // _WAVE_SIZE)
            next_wave[a] = next_wave[b] = wave + 1
            wave_of[n], waves = wave, max(waves, wave + 1)
            starts[np.uint64(wave)] += 1
    bundles = 0
    for wave in range(waves):
        starts[wave], bundles = bundles * WIDTH, bundles + (starts[wave] + WIDTH - 1) // WIDTH
    for place in range(bundles * WIDTH):
        order[place] = NO_CONTACT
    for n in range(len(contacts)):
        if wave_of[n] != NO_CONTACT:
            place = starts[wave_of[n]]
            order[place], starts[wave_of[n]] = n, place + 1
    return bundles
