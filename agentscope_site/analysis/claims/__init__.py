"""Stage 7: what the agent said about its checks, and whether the record bears it out."""
