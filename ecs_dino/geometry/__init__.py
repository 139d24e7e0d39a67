"""Shapes, and exact tests between them. Nothing here needs a World."""

from ecs_dino.geometry.fit import fit_boxes, fit_hull, fit_outline
from ecs_dino.geometry.mask import Mask
from ecs_dino.geometry.pairs import Contact, contact, contact_many, overlaps, overlaps_many
from ecs_dino.geometry.shapes import Box, Circle, Compound, Polygon, Shape
from ecs_dino.jit.arithmetic import cos_sin

__all__ = [
    "Box",
    "Circle",
    "Compound",
    "Contact",
    "Mask",
    "Polygon",
    "Shape",
    "contact",
    "contact_many",
    "cos_sin",
    "fit_boxes",
    "fit_hull",
    "fit_outline",
    "overlaps",
    "overlaps_many",
]
