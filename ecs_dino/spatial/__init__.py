"""Indexes that find the overlapping boxes among many. Nothing here needs a World."""

from ecs_dino.spatial.grid import Grid
from ecs_dino.spatial.index import Index
from ecs_dino.spatial.trees import BSPTree, Quadtree

__all__ = ["BSPTree", "Grid", "Index", "Quadtree"]
