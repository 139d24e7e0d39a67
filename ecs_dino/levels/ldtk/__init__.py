"""Projects from the LDtk editor."""
