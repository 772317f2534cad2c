"""The JavaScript back end: generated code for one game, and in `engine/` what runs any game."""
