"""A git diff against many runs: who wrote each line, and what was tested after it. Knows no code host."""
