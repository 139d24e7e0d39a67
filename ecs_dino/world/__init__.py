"""The `World` and the `System` that games use, put together from the engine's parts."""
