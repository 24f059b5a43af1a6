"""Play: the keyboard, the mouse and gamepads drive the character in a 3D Viewport."""
