"""Search a repository from Python: python examples/python_api.py DIR QUERY"""

import sys

from vera import Vera

folder, query = sys.argv[1:]
with Vera(folder) as vera:
    hits = vera.search_code(query, limit=3).hits
    for hit in hits:
        print(f"{hit.file_path}:{hit.line_start}-{hit.line_end} {hit.symbol_name or ''}")
    if hits and hits[0].symbol_name:
        print(vera.find_references(hits[0].symbol_name).text)
