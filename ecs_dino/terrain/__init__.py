"""Noise for generating terrain."""

from ecs_dino.terrain.noise import PerlinNoise1D

__all__ = ["PerlinNoise1D"]
