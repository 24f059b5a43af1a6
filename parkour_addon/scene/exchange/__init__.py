"""Exports and imports a level's parkour data as JSON, for game engines."""
