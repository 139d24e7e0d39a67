"""Joints: the components, and the links that they become for the solver."""
