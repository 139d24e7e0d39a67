"""The solver for bodies that spin, are jointed or bear heavy loads."""
