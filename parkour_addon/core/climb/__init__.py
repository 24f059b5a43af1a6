"""Climb networks: their points and links, where a body can hang, and where ledges are."""
