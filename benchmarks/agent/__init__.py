"""Benchmarks of Vera's own agent, and the scripted model and terminal that the tests share with them."""
