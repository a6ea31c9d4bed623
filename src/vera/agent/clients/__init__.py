"""The host's clients. They only show state and send actions, and import little, so that they start quickly."""
