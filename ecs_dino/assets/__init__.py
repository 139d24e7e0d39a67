"""Images and colours, and finding a game's files."""
