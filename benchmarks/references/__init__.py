"""References against each language's own tools, and before and after reformatting."""
