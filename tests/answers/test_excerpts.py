"""A long function is cut along its syntax, and what stays is the file's own text under true line numbers."""

import re

import pytest

from vera.syntax.log_calls import is_log_call

PYTHON = {
    "head": ["def close_books(accounts,", "                period):", '    """Close them."""'],
    "step": [
        "    total_{0} = add_up(accounts, {0})",
        "    # voucher stamp, step {0}",
        '    log.info("voucher stamp {0}")',
    ],
    "kept": ["    for account in accounts:", "        if (", "            account.is_open", "            and period"],
    "middle": ["        ):", *(f"            warm_up_{n}(account)" for n in range(30)), "        else:"],
    "match": ["            stamp_voucher(", "                account, period", "            )"],
    "tail": ["    return accounts"],
}
TYPESCRIPT = {
    "head": ["function closeBooks(accounts: Account[],", "    period: number) {"],
    "step": [
        "  const total{0} = addUp(accounts, {0})",
        "  // voucher stamp, step {0}",
        "  console.log('voucher stamp')",
    ],
    "kept": ["  for (const account of accounts) {", "    if (account.isOpen &&", "        period) {"],
    "middle": [*(f"      warmUp{n}(account)" for n in range(30)), "    } else {"],
    "match": ["      stampVoucher(", "        account, period", "      )"],
    "tail": ["    }", "  }", "}"],
}


def function(parts):
    steps = [line.format(number) for number in range(50) for line in parts["step"]]
    return [*parts["head"], *steps, *parts["kept"], *parts["middle"], *parts["match"], *parts["tail"]]


def shown_lines(text, source):
    """Follows the first block through its gaps, and checks each line against the file."""
    start, end, body = re.search(r"(?ms)^```\S+:(\d+)-(\d+)[^\n]*\n(.*?)\n```$", text).groups()
    number, shown = int(start), []
    for line in body.split("\n"):
        if gap := re.fullmatch(r"… lines? (\d+)(?:-(\d+))? omitted …", line):
            assert int(gap[1]) == number
            number = int(gap[2] or gap[1]) + 1
        else:
            assert line == source[number - 1]
            shown.append(line)
            number += 1
    assert number == int(end) + 1
    return shown


@pytest.mark.parametrize(
    ("path", "parts", "before", "after", "encoded"),
    [
        ("books.py", PYTHON, [], [], str.encode),
        ("books.py", PYTHON, ["# café 🍰", ""], [], lambda text: text.replace("\n", "\r\n").encode("utf-16")),
        ("books.ts", TYPESCRIPT, [], [], str.encode),
        ("Books.vue", TYPESCRIPT, ["<template><p/></template>", '<script lang="ts">'], ["</script>"], str.encode),
    ],
)
def test_the_match_keeps_its_conditions_while_logs_and_comments_go(project, path, parts, before, after, encoded):
    source = [*before, *function(parts), *after]
    project.write(path, encoded("\n".join(source) + "\n"))
    text = project.text("search", "stamp the voucher of an account")
    assert text.startswith(f"```{path}:{len(before) + 1}-{len(source) - len(after)} function:")
    shown = shown_lines(text, source)
    assert {*parts["head"][:2], *parts["kept"], parts["middle"][-1], *parts["match"]} <= set(shown)
    assert not [line for line in shown if "voucher stamp" in line]
    assert len(text) < 1500


def test_a_log_message_that_holds_the_whole_question_does_not_hide_the_code(project):
    steps = [f"    warm_up_{number}(store)" for number in range(40)]
    message = ["    log.info(", '        f"purged, as the trial was disabled: {count} strikes"', "    )"]
    source = ["def update(store):", "    count = store.strikes.delete()", *steps, *message]
    project.write("config.py", "\n".join(source))
    assert source[1] in shown_lines(project.text("search", "trial disabled purge strikes"), source)


def test_a_quoted_message_stays_although_it_only_logs(project):
    source = function(PYTHON)
    source[70] = '    log.warning("the ledger for %s was left open overnight", period)'
    project.write("books.py", "\n".join(source))
    assert source[70] in shown_lines(project.text("search", "was left open overnight"), source)


@pytest.mark.parametrize("size", [[], ["--limit", 1], ["--max-lines", 10], ["--compact"], ["--compact", "-n", 1]])
def test_a_place_has_the_whole_range_whatever_is_shown(project, size):
    source = function(PYTHON)
    project.write("books.py", "\n".join(source))
    text = project.text("search", "warm up an open account", *size)
    assert text.startswith(f"```books.py:1-{len(source)} function:close_books\n")
    assert "--compact" in size or shown_lines(text, source)


def test_a_short_function_comes_whole(project):
    source = ["def tally(votes):", *(f"    votes.count_ballots_of_district({n})  # one district" for n in range(19))]
    project.write("votes.py", "\n".join(source))
    assert shown_lines(project.text("search", "count the ballots"), source) == source


def test_a_callback_is_named_after_the_function_that_holds_it(project):
    steps = [f"  prepare{number}()" for number in range(70)]
    attempt = ["  attempt({", "    try: () => {", *["      uploadArchive(bucket)"] * 8, "    },", "  })"]
    project.write(
        "backup.ts", "\n".join(["export function backup() {", *steps, *attempt, "}", "function uploadArchive(b) {}"])
    )
    project.write("api.ts", "export const api = make({\n  fetchArchive() {\n    return get('/archive')\n  },\n})\n")
    assert "```backup.ts:1-84 function:backup\n" in project.text("search", "upload the archive to a bucket")
    for command in (["search", "archive bucket", "-n", 5], ["grep", "bucket"], ["references", "uploadArchive"]):
        assert ".try" not in project.text(*command)
    assert "api.fetchArchive" in project.text("search", "fetch the archive")


@pytest.mark.parametrize(
    "code",
    [
        'self._logger.debug("x")',
        "_logger.LogInformation(x);",
        'log.Warn().Err(err).Msg("x")',
        'Rails.logger.info "x"',
        "$this->logger->error($x);",
        'tracing::warn!("x");',
        'debug!("x");',
        "log_error(error)",
        'log.Printf("x")',
    ],
)
def test_these_only_log(code):
    assert is_log_call(code)


@pytest.mark.parametrize(
    "code",
    ["log_in(user)", "logout()", "Math.log(x)", "log.Fatal(err)", "audit_log.append(x)", "catalog.info(x)", "log = x"],
)
def test_these_do_not(code):
    assert not is_log_call(code)
