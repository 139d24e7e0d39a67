"""Compiling a game's own function over one entity, a rule, into a loop over all of them."""
