"""The projects of the two sets. Develop against `dev`, and read only the totals of `test`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Project:
    name: str
    github: str
    commit: str
    language: str
    edits: int
    pathspecs: tuple[str, ...]  # the files that the compiler is given


def _go(name: str, github: str, commit: str, edits: int) -> Project:
    return Project(name, github, commit, "go", edits, ("*.go", ":(exclude)_*", ":!*testdata/*"))


def _java(name: str, github: str, commit: str, edits: int) -> Project:
    return Project(name, github, commit, "java", edits, ("*.java", ":!*module-info.java"))


def _typescript(name: str, github: str, commit: str, edits: int, *folders: str) -> Project:
    pathspecs = tuple(f"{folder}/*.{extension}" for folder in folders for extension in ("ts", "tsx"))
    return Project(name, github, commit, "typescript", edits, pathspecs)


# Each set's seed and projects.
SETS = {
    "dev": (
        1,
        (
            _go("chi", "go-chi/chi", "735ae2b87f", 12),
            _go("fzf", "junegunn/fzf", "956562daaa", 20),
            _go("gin", "gin-gonic/gin", "dcaa4296d1", 20),
            _typescript("redux", "reduxjs/redux", "aaa04ae840", 12, "src", "test"),
            _typescript("trpc", "trpc/trpc", "c188dab082", 20, "packages/client/src", "packages/server/src"),
            _typescript("umami", "umami-software/umami", "c0ea3aefbe", 20, "src"),
            _java("javapoet", "square/javapoet", "b9017a9503", 20),
            _java("gson", "google/gson", "9835b6f901", 32),
        ),
    ),
    "test": (
        4,
        (
            _go("miniflux", "miniflux/v2", "106cdd09e1", 17),
            _go("zoekt", "sourcegraph/zoekt", "c4d8f3537f", 17),
            _typescript("gotify", "gotify/server", "d543a8aad2", 12, "ui/src"),
            _typescript("ky", "sindresorhus/ky", "3419113b48", 12, "source", "test", "test-d"),
            _typescript("marked", "markedjs/marked", "681373ccc0", 10, "src", "test"),
            _java("commons-cli", "apache/commons-cli", "0a68ae0e82", 20),
            _java("gson", "google/gson", "9835b6f901", 14),
        ),
    ),
}
