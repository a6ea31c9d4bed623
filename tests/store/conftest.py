import os
import uuid

import pytest
from store.cluster import request


@pytest.fixture
def catalog(monkeypatch, isolated):
    """The variables of an empty catalog in a real OpenSearch. They are set in this process too."""
    if not (url := os.environ.get("TEST_OPENSEARCH_URL")):
        pytest.skip("needs OpenSearch: run `make test-catalog`")
    prefix = f"test-{uuid.uuid4().hex[:12]}"
    variables = {"VERA_CATALOG_URL": url, "VERA_CATALOG_INDEX_PREFIX": prefix, "VERA_CATALOG_SHARDS": "2"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    yield variables
    request("DELETE", "*")
