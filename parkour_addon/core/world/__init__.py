"""The level as the character senses it: rays, the capsule and the scanner."""
