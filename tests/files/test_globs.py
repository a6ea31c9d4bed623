"""Globs and ignore rules: read as git reads them, and in linear time."""

import os
import random
import resource

import pytest

from vera.errors import VeraError
from vera.files.git import Git
from vera.files.globs import glob_matcher
from vera.files.rules import RuleFile, Rules

CASES = int(os.environ.get("FUZZ_CASES", 500))
PIECES = [
    *"aab/*?[]-!^\\ #é.:+9",
    "/",
    "/**/",
    "/**",
    "[a-b]",
    "[b-a]",
    "[!a]",
    "[+-9]",
    "[]]",
    "[[:alpha:]]",
    "[[:x:]]",
]
NAMES = ["a", "b", "ab", "ba", "aa", "é", "a b", "a ", "-", "]", "[a]", "!a", "#", "\\", "*", "9", ".a", "^"]


def random_rule(draw):
    rule = draw.choice(["", "", "!", "**/"]) + "".join(draw.choices(PIECES, k=draw.randint(1, 4)))
    # Git versions disagree on `a**/b`.
    return rule if "**" not in rule.replace("/**", "").removeprefix("**") else "*"


def test_random_rules_decide_as_in_git(project):
    draw = random.Random(1)
    paths, files = [], []
    for case in range(CASES):
        rules = [random_rule(draw) for _ in range(draw.randint(1, 4))]
        project.write(f"{case}/.gitignore", "\n".join(rules))
        files.append(RuleFile(f"{case}/.gitignore", project.root / str(case), rules))
        paths.append([f"{case}/" + "/".join(draw.choices(NAMES, k=draw.randint(1, 3))) for _ in range(30)])
    expected = Git(project.root, None).ignore_rules(path for own in paths for path in own)
    found = {
        path: rule
        for file, own in zip(files, paths, strict=True)
        for path in own
        if (rule := Rules(project.root, [file]).excluding(path))
    }
    assert len(expected) > CASES
    assert found == expected


def test_a_random_path_filter_gets_an_answer_or_a_clear_error():
    draw = random.Random(2)
    for _ in range(CASES):
        glob = "".join(draw.choices([*PIECES, *"{},\0\n\udce9", "{a,b}"], k=draw.randint(1, 9)))
        try:
            assert glob_matcher(f"{{{glob.translate(dict.fromkeys(b'{}'))},x}}", NAMES)("x")
            glob_matcher(glob, NAMES)("a/b")
        except VeraError as error:
            assert "alternatives" in str(error)


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("*.{ts,py}", ["app/[user-id]/page.ts", "app/u/page.ts", "é.py"]),
        ("app/[user-id]/*", ["app/[user-id]/page.ts"]),
        ("app/[t-v]", ["app/u/page.ts"]),
        ("**/[[...slug]]/*", ["app/[[...slug]]/a.md"]),
        ("?.py", ["é.py"]),
        ("app/*.ts", []),
        ("app/[u", []),
    ],
)
def test_a_path_filter_takes_brackets_for_a_name_where_there_is_one(glob, expected):
    paths = ["app/[user-id]/page.ts", "app/u/page.ts", "app/[[...slug]]/a.md", "é.py"]
    assert list(filter(glob_matcher(glob, paths), paths)) == expected


def test_brackets_in_a_rule_are_a_class_as_in_git(project):
    project.write("app/[user-id]/a.py", "needle\n").write("app/u/a.py", "needle\n").write("app/v/a.py", "needle\n")
    assert project.places("grep", "needle", "--path", "app/[user-id]/") == [("app/[user-id]/a.py", 1)]
    project.text("index", "--exclude", "app/[user-id]/")
    assert sorted(project.places("grep", "needle")) == [("app/[user-id]/a.py", 1), ("app/v/a.py", 1)]
    project.write(".veraignore", "app/\\[user-id]/\n")
    assert project.places("grep", "needle") == [("app/v/a.py", 1)]


def test_no_pattern_takes_long(project):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    slow = ["*a" * 14 + "*b", "**/a*/" * 30 + "b", "[" * 20_000, "[[:" * 20_000, " " * 50_000 + "b"]
    project.write(".veraignore", "\n".join(slow)).write("a/" * 60 + "a" * 60, "needle\n")
    paths = ["--path", "*?" * 40 + "*#", "--path", "*a" * 40]
    assert len(project.places("grep", "needle", *paths, preexec_fn=cap)) == 1
    assert "4 KiB" in project.error("grep", "needle", "--path", "[" * 4097)


def test_a_negation_reaches_into_an_excluded_folder_only_by_naming_it(project):
    project.write("gen/api.py", "needle\n").write("gen/db.py", "needle\n")
    project.write(".veraignore", "gen/\n!gen/api.py\n!db.py\n")
    assert project.places("grep", "needle") == [("gen/api.py", 1)]
