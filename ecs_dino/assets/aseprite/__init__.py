"""Aseprite's own files, as its ase-file-specs.md describes them."""
