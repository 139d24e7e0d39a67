"""Images, sprite sheets, fonts and colours, and finding a game's files."""
