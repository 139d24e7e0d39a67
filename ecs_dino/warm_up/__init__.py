"""Compiling before a game starts, so that nothing compiles in mid-game."""
