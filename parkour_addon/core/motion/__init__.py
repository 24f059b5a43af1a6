"""Poses, clips and everything that turns the one into the other."""
