"""Benchmarks of Vera beside its peers. Not part of the installed package."""
