"""The table of bodies, and the pool of their shapes."""
