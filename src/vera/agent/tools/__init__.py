"""The model's tools: Vera's seven, files, commands, delegation and extensions."""
