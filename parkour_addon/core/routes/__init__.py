"""The traversal graph of a level, the routes through it, and its check."""
