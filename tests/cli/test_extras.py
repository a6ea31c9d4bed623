import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("extra", "module", "arguments"),
    [
        ("pattern", "ast_grep_py", ["structural", "pattern", "purge($X)"]),
        ("catalog", "opensearchpy", ["search", "purge", "--repo", "catalog:*"]),
        ("catalog", "opensearchpy", ["publish", "."]),
    ],
)
def test_a_missing_extra_is_named_with_a_command_that_installs_it(shop, extra, module, arguments):
    program = f"import sys; sys.modules[{module!r}] = None; from vera import cli; cli.main()"
    command, env = [sys.executable, "-c", program, *arguments], shop.env | {"VERA_CATALOG_URL": "http://127.0.0.1:9"}
    done = subprocess.run(command, cwd=shop.root, env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.endswith(f"`pip install '.[{extra}]'` in its checkout.\n") and "Traceback" not in done.stderr
