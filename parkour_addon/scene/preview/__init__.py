"""Preview Action: one action on the timeline, for as long as it is being tuned."""
