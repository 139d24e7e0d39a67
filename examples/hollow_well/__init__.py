"""Makes this a package, so that type checkers can tell its main.py from the others."""
