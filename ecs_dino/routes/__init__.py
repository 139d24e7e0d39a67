"""Routes round a world's static solids: A* for one journey, and flow fields for a crowd.

All points are those of a body's centre. `FollowRoute` and `RouteSystem` are built on these.
"""

from ecs_dino.routes.grid import FlowField, Progress, RouteGrid

__all__ = ["FlowField", "Progress", "RouteGrid"]
