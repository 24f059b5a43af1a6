"""The routes in a scene."""
