"""Turns a game into a folder for any static host. It needs the `web` extra, and npm."""
