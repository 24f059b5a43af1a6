"""Play: the keyboard and mouse drive the character in a 3D Viewport."""
