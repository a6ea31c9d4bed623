"""What a process keeps of the revisions that it has read."""

import gc

from vera import Vera
from vera.store.local.revision import Revision


def test_a_replaced_revision_is_freed_without_a_full_collection(shop, isolated, request):
    request.addfinalizer(gc.enable)
    gc.disable()  # a collection in the middle of a call would make that call's cycles old, by chance
    with Vera(shop.root) as vera:
        for number in range(5):
            shop.write("counter.py", f"def count_{number}():\n    return {number}\n")
            assert vera.search_code(f"count_{number}").hits[0].symbol_name == f"count_{number}"
            assert vera.find_references("purge").hits
            gc.collect(1)  # frees the calls' own cycles, and makes the current revision old
        kept = [each for each in gc.get_objects() if type(each) is Revision and shop.root in each.epoch.parents]
        assert len(kept) == 1
