"""The store on OpenSearch, for more code than one machine indexes. It is imported only when a call names it.

`indexes.json` defines three indexes: `sources` has a document for each file, `chunks` one for each chunk, and
`manifests` one for each repository. A publish adds a batch of documents and then replaces the manifest, which names the
batches and the deleted files. Every query filters by those, so readers see one commit or the next.
"""
