"""The seven tools, as every front end calls them."""
