"""The book's play page: what it is told of one game, and in `web/` the script that serves any game."""
