"""From Python to object code. Imported only when something must be compiled."""
