"""What happens in a turn: the loop, and each part of a step."""
