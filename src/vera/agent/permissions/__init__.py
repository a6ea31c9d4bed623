"""Whether a tool call may run: what it touches, and the rules."""
