"""Ask one question of code outside a checkout: python examples/other_code.py DIR QUERY SOURCE...

A source is a dependency of DIR, a git URL or a part of the catalog:

    python examples/other_code.py . "ask the user to confirm" dep:click https://github.com/fastapi/typer "catalog:*"
"""

import sys

from vera import Vera, VeraError

folder, query, *sources = sys.argv[1:]
with Vera(folder) as vera:
    for source in sources:
        print(source)
        try:
            answer = vera.search_code(query, repo=source, limit=3)
        except VeraError as error:
            print(f"  {error}")
            continue
        for notice in answer.notices:  # such as the version that was read
            print(f"  {notice}")
        for hit in answer.hits:
            path = f"{hit.repo}/{hit.file_path}" if hit.repo else hit.file_path
            print(f"  {path}:{hit.line_start} {hit.symbol_name or ''}")
