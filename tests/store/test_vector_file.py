"""Finding an id's row without reading every row."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from vera.store.local.vector_file import VectorFile, replace_rows, row_type


def opened(folder, ids):
    rows = np.zeros(len(ids), row_type(4))
    rows["id"] = ids
    replace_rows(folder / "vectors", rows)
    return VectorFile(folder / "vectors", None)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.sets(st.integers(1, 40)).map(sorted))
def test_rows_are_found_as_a_search_of_all_ids_finds_them(tmp_path_factory, ids):
    asked = np.arange(45)
    assert list(opened(tmp_path_factory.mktemp("v"), ids).rows_before(asked)) == list(np.searchsorted(ids, asked))


def test_a_file_whose_ids_fall_has_no_rows(tmp_path):
    assert not len(opened(tmp_path, [1, 2, 90, 4, 9]).rows)
