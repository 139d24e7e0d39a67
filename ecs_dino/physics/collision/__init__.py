"""Finding what touches: the broad phase, the narrow phase and contact events."""
