"""Asking what is at a place or along a path."""
