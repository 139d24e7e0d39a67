"""Moving bodies: the Verlet step and the contact solver."""
