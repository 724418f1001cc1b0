"""Stage 4: what each check ran. Which files it could have reached, and whether it ran what failed in another."""
