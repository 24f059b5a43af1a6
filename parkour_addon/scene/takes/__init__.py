"""The takes in a scene."""
