"""Runs a `@system(compiled=True)` function over a world. `jit/user_code` compiles it."""
