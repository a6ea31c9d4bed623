"""The one reader of package.json, go.mod and the rest. They are read, never run."""
