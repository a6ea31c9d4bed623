"""The index: `protocols.py` is what the rest of Vera may ask of it, `local/` keeps one on this disk, and
`catalog/` keeps many in OpenSearch."""
