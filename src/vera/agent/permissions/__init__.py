"""Whether a tool call may run: what it touches, the rules, and who is asked."""
