"""What enemies and AIs sense and foresee."""
