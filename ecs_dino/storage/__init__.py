"""The numpy columns behind the hot components. Internal: users reach it through `World`."""

__all__: list[str] = []
