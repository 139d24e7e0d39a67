"""The character stage: from buttons to a velocity, and from that to a move."""
