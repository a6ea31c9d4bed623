"""How well `vera impact` predicts commits and failing tests, and how fast. `docs/impact.md` has the method."""
