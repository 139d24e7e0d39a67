"""The readers of Tiled's formats."""
