"""Print the likely breaks of what is uncommitted, then its test commands: python examples/tests_to_run.py DIR"""

import sys

from vera import Vera

with Vera(sys.argv[1]) as vera:
    impact = vera.find_references().data
for caller in impact["callers"]:
    if caller["likely_break"]:
        print(f"{caller['file_path']}:{caller['line']}: check this use of {caller['via']}")
print(*impact["commands"], sep="\n")
