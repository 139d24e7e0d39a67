"""Saved games. docs/saves.md describes the format, which every later version must read.

An engine class that is not a dataclass is saved only if it has `_to_save()`, which gives a dict,
and the classmethod `_from_save(**that)`. Its name and those keys are then a part of the format.
"""
