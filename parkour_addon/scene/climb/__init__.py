"""The climb network as it is stored in a scene: empties, and the links between them."""
