"""The encrypted archive: files are sealed as they are written, and `assets/` opens them in the browser."""
