"""The order in which children are placed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_NONE = -1


def parents_first(children: NDArray[Any], parents: NDArray[Any]) -> NDArray[Any]:
    """The sorted `children`, by how many ancestors each has. Every round doubles the reach."""
    places = children.searchsorted(parents).clip(max=len(children) - 1)
    above = np.where(children[places] == parents, places, _NONE)
    depths, reach = np.where(above == _NONE, 0, 1), above.copy()
    for _ in range(len(above).bit_length() + 1):
        climbing = np.flatnonzero(reach != _NONE)
        if not len(climbing):
            return children[depths.argsort(kind="stable")]
        depths[climbing] += depths[reach[climbing]]
        reach[climbing] = reach[reach[climbing]]
    loop = [reach.max()]
    while above[loop[-1]] != loop[0]:
        loop.append(above[loop[-1]])
    names = " -> ".join(map(str, children[[*loop, loop[0]]][:12]))
    raise ValueError(f"The Parents of entities {names} form a loop; remove one of them.")
