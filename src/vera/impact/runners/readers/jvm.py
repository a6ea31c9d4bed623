"""Maven and Gradle: a test's class, and the task that runs it."""

import posixpath
import re

from vera.impact.runners.folders import all_in, files_in, holds, without_comments
from vera.impact.runners.records import Home
from vera.impact.runners.table import runners
from vera.manifests.imports import joined
from vera.store.protocols import Snapshot

_SOURCE_SET = re.compile(r"(?:(.*)/)?src/(\w+)/")
_ANDROID = r"com\.android\.(?:application|library)|plugins\.[\w.]*android|(?m)^android\s*\{"


def classes(snapshot: Snapshot, home: Home) -> Home | None:
    """The tests of an abstract class run only in its subclasses."""
    text = snapshot.text(home.file).decode()
    abstract = all_in(text, r"\b(?:abstract (?:\w+ )*class|interface) (\w+)")
    if home.name in abstract and not any(name not in abstract for name in all_in(text, r"\bclass (\w+Tests?)\b")):
        return None
    package = "".join(all_in(text, r"(?m)^package ([\w.]+)")[:1])
    return home._replace(name=posixpath.join(package.replace(".", "/"), home.name))


def maven(snapshot: Snapshot, home: Home) -> Home | None:
    if re.search(r"(?:^|/)src/(?:main|it|test/resources)/", home.path):
        return None
    pom = snapshot.file_at(posixpath.join(home.suite.folder, "pom.xml"))
    has_modules = pom and "<module>" in snapshot.cached(without_comments, pom)
    suite = home.suite._replace(options="-Dsurefire.failIfNoSpecifiedTests=false" if has_modules else "")
    return classes(snapshot, home._replace(suite=suite, is_found=not home.name.endswith("IT")))


def gradle(snapshot: Snapshot, home: Home) -> Home | None:
    module, source_set = found.groups("") if (found := _SOURCE_SET.match(home.path)) else ("", "test")
    if source_set == "testFixtures" or not re.search("^it$|[tT]est", source_set):
        return None
    builds = files_in(snapshot, home.suite.folder, r"build\.gradle(\.kts)?")
    build = "".join(snapshot.cached(without_comments, file) for file in builds)
    runner, folder, task = home.suite.runner, joined(home.suite.folder, module), source_set
    is_multiplatform = holds(build, r"(?i)multiplatform|commonMain|commonTest")
    if source_set == "commonTest" or (is_multiplatform and source_set == "test"):
        task = "testDebugUnitTest" if holds(build, _ANDROID) and not holds(build, r"\bjvm\b") else "jvmTest"
    elif source_set == "androidInstrumentedTest" or source_set.startswith("androidTest"):
        runner, task = runners()["android-device"], f"connected{_variant(build, source_set)}AndroidTest"
    elif source_set == "androidUnitTest" or (source_set.startswith("test") and holds(build, _ANDROID)):
        task = f"test{_variant(build, source_set)}UnitTest"
    # From the top, a task's bare name also runs in each subproject, where a filter that matches nothing fails.
    has_subprojects = any(
        "include" in snapshot.cached(without_comments, file)
        for file in files_in(snapshot, folder, r"settings\.gradle(\.kts)?")
    )
    suite = home.suite._replace(runner=runner, folder=folder, options=":" * has_subprojects + task)
    return classes(snapshot, home._replace(suite=suite))


def _variant(build: str, source_set: str) -> str:
    """Of each dimension, the flavor that the source set names, or else the first."""
    block = "".join(all_in(build, r"productFlavors\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)")[:1])
    flavors: dict[str, str] = {}
    for name, body in all_in(block, r"""(\w+)["')\s]*\{((?:[^{}]|\{[^{}]*\})*)\}"""):
        dimension, name = "".join(all_in(body, r"dimension\W+(\w+)")[:1]), name[0].upper() + name[1:]
        if dimension not in flavors or name in source_set:
            flavors[dimension] = name
    return "".join(flavors.values()) + ("Release" if source_set.endswith("Release") else "Debug")
