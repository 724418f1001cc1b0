"""The last stage: the score, the verdict, and the lists that pages show."""
