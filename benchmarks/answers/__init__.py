"""What a default answer costs, and whether it holds what was asked for."""
