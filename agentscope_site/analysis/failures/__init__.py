"""Stage 5: what became of each failure. What cleared it, how red became green, and whether it is the change's fault."""
