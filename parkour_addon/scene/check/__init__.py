"""Check Level: the scene's goals and saved routes, against what the character can reach."""
