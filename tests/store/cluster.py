"""Publishing from a test's own process, and looking at the test's indexes behind Vera's back."""

import os
from contextlib import closing

from vera.indexing.pool import WorkerPool
from vera.models.provider import Models
from vera.settings import load_settings


def publish(project, name="shop", **options):
    from vera.workspace.catalog import publish as publishing

    settings, pool = load_settings(os.environ), WorkerPool()
    try:
        with closing(Models(settings)) as models:
            connection = publishing.connect(settings)
            return publishing.publish(connection, project.root, name, settings, pool, models.embedder(60), **options)
    finally:
        pool.shrink(keep=0)


def request(method, path, body=None):
    """`path` starts with an index's name, less its prefix."""
    import httpx2

    url = f"{os.environ['TEST_OPENSEARCH_URL']}/{os.environ['VERA_CATALOG_INDEX_PREFIX']}-{path}"
    return httpx2.request(method, url, json=body, trust_env=False, timeout=120).raise_for_status().json()


def count(index):
    request("POST", f"{index}/_refresh")
    return request("GET", f"{index}/_count")["count"]
