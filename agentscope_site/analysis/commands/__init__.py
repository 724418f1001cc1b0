"""Stage 1: what ran, in order. Which commands are checks, how each came out, and what was written and read."""
