"""Builds a game for a browser."""
