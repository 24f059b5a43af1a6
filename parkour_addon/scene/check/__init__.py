"""The goals of the level check in a scene."""
