"""Monte Carlo estimates of a game's results, and comparisons between games."""
