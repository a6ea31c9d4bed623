"""The store on OpenSearch, for more code than one machine indexes. It is imported only when a call names it.

A repository is a manifest, which names immutable segments. A publish writes new segments and then replaces the
manifest, so readers see one commit or the next. `indexes.json` defines the three indexes: `repositories` for the
manifests, `pages` for the segments' data, and `files` for each file's text, which OpenSearch itself searches.
"""
