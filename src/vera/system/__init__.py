"""The plumbing that any program needs: child processes, text encodings, and what differs by platform."""
