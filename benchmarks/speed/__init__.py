"""Time Vera beside Semble and ripgrep."""
