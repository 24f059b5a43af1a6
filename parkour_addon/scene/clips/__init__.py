"""A user's own clips: importing them, finding their contacts and putting them to use."""
