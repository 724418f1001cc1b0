"""Stage 2: which edits changed what the project's code does, and why the others do not count."""
