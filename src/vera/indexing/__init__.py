"""Bring an index up to date. A first build is an update from empty."""
