"""The Model Context Protocol server, through which an agent checks its own answers."""
