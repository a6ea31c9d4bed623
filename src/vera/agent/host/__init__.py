"""The resident process that owns live conversations and runs their tools."""
