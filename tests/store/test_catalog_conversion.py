"""A catalog that release 7d1472d published, converted with `vera publish --convert`."""

import json
from pathlib import Path
from urllib.parse import quote

import pytest
from store.cluster import count, request

RECORDED = json.loads((Path(__file__).parents[1] / "compatibility/7d1472d/catalog.json").read_text())
DOCUMENTS = RECORDED["documents"]


def put(index, id):
    source = DOCUMENTS[index][id]
    request("PUT", f"{index}/_doc/{quote(id, safe='')}?routing={source['repository']}", source)


@pytest.fixture
def reader(catalog, project):
    for index, body in RECORDED["indexes"].items():
        request("PUT", index, body)
        for id in DOCUMENTS[index]:
            put(index, id)
    request("POST", "*/_refresh")
    project.env |= catalog
    return project


def published(reader):
    return [
        (row["name"], row["commit"], row["published"], row["file_count"]) for row in reader.json("publish", "--list")
    ]


def test_every_file_comes_through_and_the_old_indexes_go_last(reader):
    assert "vera publish --convert" in reader.error("grep", "def", "--repo", "catalog:shop")
    listed = published(reader)
    assert [(name, files) for name, *_, files in listed] == [("notes", 1), ("Shop", 9)]

    lost = next(id for id, source in DOCUMENTS["files"].items() if "latecomer" in source["text"])
    request("DELETE", f"files/_doc/{quote(lost, safe='')}?routing=shop")
    done = reader.run("publish", "--convert")
    assert done.returncode and "old indexes stay" in done.stderr and "catalog:notes is at" in done.stdout
    assert (count("files"), count("pages")) == (len(DOCUMENTS["files"]) - 1, len(DOCUMENTS["pages"]))
    partial = reader.text("grep", "plants", "--repo", "catalog:*")
    assert "Partial answer. An earlier version of Vera published Shop" in partial and "todo.md" in partial

    put("files", lost)
    assert [row["name"] for row in reader.json("publish", "--convert")] == ["Shop"]
    assert published(reader) == listed
    assert sorted(name.rpartition("-")[2] for name in request("GET", "*")) == ["chunks", "manifests", "sources"]
    texts = [hit["_source"].get("content") for hit in request("GET", "sources/_search?size=99")["hits"]["hits"]]
    kept = (each["text"].replace("hunter22", "*" * 8) for each in DOCUMENTS["files"].values())
    assert sorted(filter(None, texts)) == sorted(text for text in kept if text and "gone" not in text)
    assert reader.places("grep", "latecomer", "--repo", "catalog:shop") == [("late.py", 1)]
    explained = [
        reader.json("explain-path", path, "--repo", "catalog:shop") for path in (".env", "wide.py", "empty.py")
    ]
    assert [each["reason"] for each in explained] == ["secret", "included", "included"]
    assert explained[1]["encoding"].startswith("utf-16")


def test_a_repository_can_be_removed_before_the_conversion(reader):
    reader.text("publish", "--remove", "Shop")
    assert count("files") == 1 and [row["name"] for row in reader.json("publish", "--convert")] == ["notes"]
