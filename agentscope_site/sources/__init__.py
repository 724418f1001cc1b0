"""Where traces are: folders, a SQLite file, git refs and the agents' own folders. Nothing here writes to them."""
