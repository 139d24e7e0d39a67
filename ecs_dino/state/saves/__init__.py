"""Saved games. docs/saves.md describes the format, which every later version must read.

An engine class that is not a dataclass is saved only if it has `_to_save()`, which gives a dict,
and the classmethod `_from_save(**that)`. Its name and those keys are then a part of the format.
One that came from a file has an `_origin`, which is saved in its place if files are not embedded.
"""
