"""What the arguments of common programs mean: which make one do more than read, and which are text and no path."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Usage(NamedTuple):
    """Each field but the first lists options."""

    only_reads: bool = True
    acts: str = ""  # they write, run something, follow links out of a folder, or never end
    texts: str = ""  # their value is no path
    values: str = ""  # the others that take a value
    patterns: str = ""  # without one of these, the first operand is the pattern or the script
    recurses: str = ""  # they make it read every file in a folder; `*` if it always may
    excerpts: str = ""  # they make it print parts of lines, or lines without their file's name; `*` if it always may


class Reading(NamedTuple):
    only_reads: bool = False
    texts: frozenset[int] = frozenset()  # positions among the words
    operands: Sequence[str] = ()  # that may be paths
    recurses: bool = False
    excerpts: bool = False


_CONTEXT = "-A -B -C -m --after-context --before-context --max-count -f --file"
_GREP = Usage(
    acts="-R -S --dereference-recursive",
    texts="-e --regexp --include --exclude --exclude-dir --label --group-separator",
    values=f"{_CONTEXT} --context -d -D --directories --devices --binary-files --exclude-from",
    patterns="-e --regexp -f --file",
    recurses="-r --recursive -d --directories",
    excerpts="-o --only-matching -h --no-filename -Z --null",
)
_PROGRAMS = {
    **dict.fromkeys(("basename", "cat", "cd", "cmp", "comm", "dirname", "echo", "nl", "pwd", "readlink"), Usage()),
    **dict.fromkeys(("realpath", "stat", "test", "[", "tr", "true", "uname", "uniq", "which", "whoami"), Usage()),
    **dict.fromkeys(("grep", "egrep", "fgrep"), _GREP),
    "awk": Usage(acts="-d -D -e -E -f -g -i -l -o -p -W", texts="-F", values="-v -f -e -i -E -l", patterns="-f -e -E"),
    "cut": Usage(texts="-d --delimiter --output-delimiter", values="-b -c -f", excerpts="*"),
    "diff": Usage(acts="-r --recursive -l --paginate --from-file --to-file"),
    "du": Usage(acts="-L --dereference --files0-from"),
    "file": Usage(acts="-C --compile -p --preserve-date -f --files-from -z -Z --uncompress --uncompress-noreport"),
    "head": Usage(excerpts="-c --bytes"),
    "ls": Usage(acts="-L --dereference"),
    "rg": Usage(
        acts="--pre --hostname-bin -z --search-zip -L --follow",
        texts="-e --regexp -g --glob --iglob -r --replace --type-add",
        values=f"{_CONTEXT} --context -d -E -j -M -t -T --color --colors --context-separator --dfa-size-limit "
        "--encoding --engine --field-context-separator --field-match-separator --generate --hyperlink-format "
        "--ignore-file --max-columns --max-depth --maxdepth --max-filesize --path-separator --pre --pre-glob "
        "--regex-size-limit --sort --sortr --threads --type --type-clear --type-not --hostname-bin",
        patterns="-e --regexp -f --file --files --type-list",
        recurses="*",
        excerpts="-o --only-matching -r --replace --max-columns-preview -I --no-filename --heading -p --pretty "
        "--json -0 --null",
    ),
    "sed": Usage(
        acts="-i -I --in-place -f --file",
        texts="-e --expression",
        values="-f --file -l --line-length",
        patterns="-e --expression -f --file",
    ),
    "sort": Usage(
        acts="-o --output -T --temporary-directory --compress-program --files0-from", texts="-t", values="-k"
    ),
    "tail": Usage(acts="-f -F --follow", excerpts="-c --bytes"),
    "tree": Usage(acts="-o -R -l", texts="-I -P", values="-L -o -H -T"),
    "wc": Usage(acts="--files0-from"),
    "gh": Usage(False, texts="--title --body --search --jq --notes"),
}

_GIT_ACTS = "--output --ext-diff --textconv --filters --show-signature --help"
_GIT_LOG = Usage(acts=_GIT_ACTS, texts="-S -G --grep --author --committer", recurses="*")
_GIT = {
    **dict.fromkeys(
        ("status", "ls-files", "ls-tree", "rev-parse", "merge-base", "describe", "check-ignore"), Usage(acts=_GIT_ACTS)
    ),
    **dict.fromkeys(("log", "show", "shortlog", "rev-list"), _GIT_LOG),
    **dict.fromkeys(("diff", "blame", "cat-file"), Usage(acts=_GIT_ACTS, recurses="*")),
    "grep": Usage(
        acts=f"{_GIT_ACTS} -O --open-files-in-pager --no-index --untracked",
        texts="-e",
        values=f"{_CONTEXT} --context --max-depth --threads",
        patterns="-e -f",
        recurses="*",
        excerpts=f"{_GREP.excerpts} --heading",
    ),
    **dict.fromkeys(
        ("commit", "tag", "merge", "stash", "notes"), Usage(False, texts="-m --message", values="-F -C -c -t -u")
    ),
}
# Subcommands that only read in these forms.
_GIT_LISTING = re.compile(
    r"branch(?: (?:-[arv]+|--(?:all|remotes|verbose|list|show-current|merged|no-merged|sort=\S+|contains \w\S*)))*"
    r"|(?:branch|tag) (?:-l|--list) [^-\s]\S*|tag(?: -l| --list)?|remote(?: -v| --verbose)?|(?:stash|worktree) list"
    r"|remote get-url \w\S*|stash show|reflog(?: -n \d+| -\d+)?"
)
_FIND_ACTS = re.compile(
    r"-(?:delete|exec|execdir|ok|okdir|fprint0?|fprintf|fls|follow|files0-from|[EHPXdsx]*L[EHPXdsx]*)"
)
_FIND_TEXTS = re.compile(r"-(?:i?(?:name|path|regex|wholename|lname)|printf)")

# Commands that only read in these forms.
_QUESTION = re.compile(r"command -v [\w.+-]+|date(?: -u)?(?: \+[^ ]*)?|git --version")


def _sed_regex(delimiter: str) -> str:
    """A delimiter within brackets is read differently by each sed."""
    return rf"(?:[^{delimiter}\\\[\n]|\\.|\[\^?+[^\]{delimiter}\\\n\[]+\])*+"


# Printing, deleting from the output and replacing in it.
_SED_ADDRESS = rf"(?:[+~]?\d+(?:~\d+)?|\$|/{_sed_regex('/')}/I?)"
_SED_REPLACING = "|".join(
    rf"s[{each}]{_sed_regex(each)}[{each}](?:[^{each}\\\n]|\\.)*+[{each}][gpI\d]*" for each in "/|#"
)
_SED_COMMAND = rf"(?:{_SED_ADDRESS}(?:,{_SED_ADDRESS})?)? *!? *(?:[pdq=]|{_SED_REPLACING})"
_HARMLESS_SCRIPTS = {
    "sed": rf"{_SED_COMMAND}(?: *; *{_SED_COMMAND})*;?",
    "awk": r"(?s)(?!.*(?:system|getline|ARGV|SYMTAB|ENVIRON|print.*>|\\\n|(?<!\|)\|(?!\|)|@)).*",
}


def read_arguments(words: Sequence[str]) -> Reading:
    """Whatever it is unsure of counts as acting, and as a path."""
    program = words[0] if words else ""
    if _QUESTION.fullmatch(" ".join(words)):
        return Reading(True)
    if program == "git":
        return _read_git(words)
    if program == "find":
        if any(map(_FIND_ACTS.fullmatch, words)):
            return Reading()
        return Reading(True, frozenset(after for after, word in enumerate(words, 1) if _FIND_TEXTS.fullmatch(word)))
    if program not in _PROGRAMS:
        return Reading()
    reading = _read(words, 1, _PROGRAMS[program])
    if harmless := _HARMLESS_SCRIPTS.get(program):
        scripts = [re.sub(r"^(?:--expression=|-[nrEsuz]*e)", "", words[each]) for each in reading.texts]
        if program == "awk" and any(word.startswith("--") for word in words):
            return Reading()
        if not scripts or not all(re.fullmatch(harmless, script) for script in scripts):
            return Reading()
        return reading._replace(excerpts=program == "awk" or any(re.search("s[/|#]", script) for script in scripts))
    if program == "tr":
        return Reading(True, frozenset(range(1, len(words))), excerpts=True)
    if program == "uniq" and not all(word.startswith("-") and word not in ("-", "--") for word in words[1:]):
        return Reading()  # its second operand is written to
    return reading._replace(recurses=False) if program == "rg" and words[1:2] == ["--files"] else reading


def _read_git(words: Sequence[str]) -> Reading:
    start = 3 if words[1:2] == ["-C"] else 1
    start += words[start : start + 1] in (["--no-pager"], ["-P"])
    if _GIT_LISTING.fullmatch(" ".join(words[start:])):
        return Reading(True)
    if not (usage := _GIT.get("".join(words[start : start + 1]))):
        return Reading()
    reading = _read(words, start + 1, usage)
    excluded = {position for position, word in enumerate(words) if word.startswith((":!", ":^", ":(exclude)"))}
    return reading._replace(texts=reading.texts | excluded, operands=())  # a revision may hold any file


def _read(words: Sequence[str], start: int, usage: Usage) -> Reading:
    texts, patterns = usage.texts.split(), usage.patterns.split()
    options, operands = _split(words, start, {*texts, *usage.values.split()})
    known = {*texts, *usage.values.split(), *patterns}
    # These programs take any unique start of a long option.
    is_unsure = any(name not in known and _is_among(name, known) for name, _ in options)
    positions = {position for name, position in options if name in texts}
    if patterns and operands and not any(name in patterns for name, _ in options):
        positions.add(operands.pop(0))
    # Each word alone, so that no mistake about which is a value can hide an option.
    mentioned = [name for word in words[start:] for name, _ in _split([word], 0, set())[0]]

    def has(listed: str, names: Sequence[str]) -> bool:
        return listed == "*" or any(_is_among(name, set(listed.split())) for name in names)

    return Reading(
        usage.only_reads and not has(usage.acts, mentioned),
        frozenset(() if is_unsure else positions),
        () if is_unsure else [words[position] for position in operands],
        has(usage.recurses, mentioned),
        has(usage.excerpts, mentioned),
    )


def _split(words: Sequence[str], start: int, take_values: set[str]) -> tuple[list[tuple[str, int]], list[int]]:
    """Each option with the position of its value, and the positions of the operands."""
    options, operands = [], list[int]()
    positions = iter(range(start, len(words)))
    for position in positions:
        word = words[position]
        if word == "--":
            operands += positions
        elif word.startswith("--"):
            name = word.partition("=")[0]
            options.append((name, next(positions, position) if word in take_values else position))
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], 2):
                takes_value = f"-{letter}" in take_values
                options.append(
                    (f"-{letter}", next(positions, position) if takes_value and end == len(word) else position)
                )
                if takes_value:
                    break
        else:
            operands.append(position)
    return options, operands


def _is_among(name: str, options: set[str]) -> bool:
    return name in options or (len(name) > 2 and any(option.startswith(name) for option in options))
