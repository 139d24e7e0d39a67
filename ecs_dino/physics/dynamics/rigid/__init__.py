"""The solver for bodies that spin, are jointed or bear heavy loads. It takes an island at a time."""
