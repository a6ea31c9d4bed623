"""Boots a Django application and lists what its resolver holds.

The admin site counts as one route. A viewset's are listed by method, as `/a/{pk}/`, without their twins for a format.
"""

import importlib
import json
import os
import re
import sys
from collections.abc import Iterator
from typing import Any


def listed(patterns: Any, prefix: str) -> Iterator[list[str]]:
    for each in patterns:
        path = prefix + str(each.pattern).removeprefix("^").removesuffix("$")
        if "format" in each.pattern.regex.groupindex:
            continue
        if actions := getattr(each.callback, "actions", None):
            yield from ([verb.upper(), re.sub(r"\(\?P<(\w+)>[^()]*\)", r"{\1}", path), ""] for verb in actions)
        elif not hasattr(each, "url_patterns") or each.app_name == "admin":
            yield ["ANY", path, ""]
        else:
            yield from listed(each.url_patterns, path)


if __name__ == "__main__":
    sys.path[0] = os.getcwd()
    os.environ["DJANGO_SETTINGS_MODULE"] = sys.argv[1]
    importlib.import_module("django").setup()
    print(json.dumps(list(listed(importlib.import_module("django.urls").get_resolver().url_patterns, "/"))))
