"""Rank several repositories as one: python examples/several_repositories.py QUERY DIR DIR..."""

import os
import sys

from vera import Vera

query, *folders = sys.argv[1:]
with Vera(folders[0]) as vera:
    for hit in vera.search_code(query, repos=[os.path.abspath(folder) for folder in folders]).hits:
        print(f"{hit.repo}: {hit.file_path}:{hit.line_start}")
