"""The view of a world, its camera and its particles. None of it needs a display."""
