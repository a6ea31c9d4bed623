"""Record a catalog as release 7d1472d published it, over two commits: its indexes and every document.

With that release's interpreter: `python tests/opensearch.py PREFIX python tests/compatibility/record_catalog.py`.
"""

import json
import os
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

import httpx2

sys.path.append(str(Path(__file__).parents[1]))
from harness import SHOP, Project

RECORDING = Path(__file__).with_name("7d1472d") / "catalog.json"
LABELS = ["repository", "segment", "revision"]  # of a file's document, which its source leaves out


def main():
    url = os.environ["TEST_OPENSEARCH_URL"]
    with tempfile.TemporaryDirectory() as name:
        shop, notes = (Project(Path(name, each), Path(name, "home")) for each in ("Shop", "notes"))
        shop.add(SHOP).write("gone.py", "def gone(): pass\n").write(".env", "KEY=1\n").write("empty.py", "")
        shop.write("wide.py", 'def größe():\n    return "mysql://ada:hunter22@db"\n'.encode("utf-16")).commit()
        for project in (shop, notes.write("todo.md", "Water the plants.\n").commit()):
            project.env |= {"VERA_CATALOG_URL": url, "VERA_CATALOG_INDEX_PREFIX": "recorded"}
            project.text("publish", ".")
        (shop.root / "gone.py").unlink()
        shop.write("late.py", "def latecomer(): pass\n").commit().text("publish", ".")
    indexes = json.loads(files("vera.store.catalog").joinpath("indexes.json").read_bytes())
    documents = {}
    for index in indexes:
        body = {"size": 1000, "docvalue_fields": LABELS if index == "files" else []}
        hits = httpx2.post(f"{url}/recorded-{index}/_search", json=body, trust_env=False).json()["hits"]["hits"]
        documents[index] = {
            hit["_id"]: {key: values[0] for key, values in hit.get("fields", {}).items()} | hit["_source"]
            for hit in hits
        }
    RECORDING.parent.mkdir(exist_ok=True)
    RECORDING.write_text(json.dumps({"indexes": indexes, "documents": documents}, indent=1) + "\n")


if __name__ == "__main__":
    main()
