"""Stage 3: each check with its final outcome, and whether it is evidence about the change."""
