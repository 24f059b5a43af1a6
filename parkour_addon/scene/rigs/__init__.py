"""Makes any humanoid armature a character."""
