"""References by javac and by go/types. Each lists all of a repository's methods, and the sample is drawn here."""

import json
import os
import random
import re
import subprocess
from pathlib import Path
from typing import Any

from benchmarks.quality.clones import git

HERE = Path(__file__).parent.resolve()
NOT_SAMPLED = re.compile(r"(^|/)(test[\w-]*|_?examples?)/|_test\.go$")
JARS = ("junit4", "hamcrest", "truth", "guava", "guava-testlib", "error_prone_annotations")


def ask_javac(root: Path, count: int, seed: int) -> dict[str, Any]:
    files = git("-C", root, "ls-files", "*.java", ":!*module-info.java").splitlines()
    libraries = os.pathsep.join(f"/usr/share/java/{name}.jar" for name in JARS)
    methods = json.loads(subprocess.check_output(["java", "-cp", libraries, HERE / "JavaOracle.java", root, *files]))
    return {"files": files, "symbols": _sample(methods, count, seed)}


def ask_go(root: Path, count: int, seed: int) -> dict[str, Any]:
    module = re.findall(r"(?m)^module (\S+)", (root / "go.mod").read_text())[0]
    folders = sorted({os.path.dirname(path) for path in git("-C", root, "ls-files", "*.go").splitlines()})
    command = ["go", "run", HERE / "go_oracle.go", module, *folders]
    env = os.environ | {"GO111MODULE": "off", "CGO_ENABLED": "0"}
    answer = json.loads(subprocess.check_output(command, cwd=root, env=env))
    return {"files": answer["files"], "symbols": _sample(answer["symbols"], count, seed)}


def _sample(methods: list[Any], count: int, seed: int) -> list[Any]:
    wanted = [each for each in methods if not NOT_SAMPLED.search(each["path"])]
    samples = random.Random(seed).sample(sorted(wanted, key=lambda each: (each["path"], each["line"])), count)
    for sample in samples:
        namesakes = (each for each in methods if (each["path"], each["name"]) == (sample["path"], sample["name"]))
        sample["overloads"] = [place for each in namesakes if each is not sample for place in each["references"]]
    return samples
