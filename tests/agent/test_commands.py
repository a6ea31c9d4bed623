"""Which commands run unasked, what "always" covers, and what a command's output may show."""

import os
import re
from pathlib import Path

import pytest
from agent.calls import edit, read, run, write
from agent.test_permissions import outcomes

from vera.agent.permissions.approvals import grant_for
from vera.agent.permissions.shell import simple_commands

READING = r"""
ls -la src
cat README.md | head -3 && tail -n 2 README.md | wc -l
grep -rn "/api/users" src
grep -rnE "^/api/users$" src
grep -rn -e /etc -e .env src
grep -r --exclude-dir=.git --exclude-dir .git -A 2 ".*" src
rg -n "/login" -g '!.git' -t py
grep -r x . --include=*.py --exclude=.env*
rg --files | sort | uniq -c | cut -d/ -f1
sed -n '/def purge/p' src/auth/session.py
sed -n -e 1,3p -e '/^def /,$p' src/*.py
find . -name '.env' -not -path './.git/*' -type f
cd src && ls *.py
echo /api/users .env
git status --short
git -C src log --oneline --grep=/api -S .env -- . ':!.env'
git --no-pager diff HEAD~0 --stat
git branch -a; git remote -v; git show HEAD:README.md
git grep -n /login
diff README.md pyproject.toml
cat .husky/pre-commit
echo "=== /api ===" && sed 's|/api|x|' README.md | tr / .
find . -type f \( -name "*.py" -o -name "*.ts" \)
awk '/^.env/ || NR>=2 {print $1}' README.md
test -f README.md && [ -d src ] && command -v git && date +%F
git reflog -3; git branch --contains HEAD --sort=-committerdate
"""
ACTING = r"""
sed -i s/a/b/ README.md
sed -n 'w made' README.md
sed -n '1e touch made' README.md
sed -n 's/a/b/w made' README.md
sed -n 's/[/]/g;s/w made/' README.md
sed -ni p README.md
sed --in-pl p README.md
sort -o made README.md
sort -rno made README.md
sort --out=made README.md
sort --compress-program=sh README.md
uniq README.md made
find . -delete
find . -fprint made
find . -exec touch made ';'
find -L . -name x
rg --pre sh x
rg -nz x
rg -L x
grep -Rn x .
tail -f README.md
tree -Lo 1 made
diff src tests
git diff --output=made
git log --out made
git diff --ext-diff
git grep -Otouch x
git -c core.pager=x log
git branch made
git branch -D main
git tag made
git remote add a b
git stash
git commit -m "Support .env files"
awk '{print > "made"}' README.md
awk 'BEGIN {system("touch made")}'
awk --profile=made 1 README.md
sed 's|a|b|w made' README.md
sed -n s/a/*/p README.md
git -C s* status
date -s 0101
ls > made
FOO=1 ls
"""
PROTECTED = r"""
grep x .env
grep -f .env src
grep -e x /etc/hostname
grep --reg=x /etc/hostname
grep -A 2 x ../other
grep .e* README.md
grep <.env x
rg --files /etc
rg --color never x /etc
sed -n p .env
sed 'r /etc/hostname' README.md
git diff --src-prefix -S /etc/hostname README.md
git commit -F .env
git -C .. status
find . -name .env -delete
echo .env | xargs cat
sh -c 'cat .env'
ls ~
cp README.md .husky/pre-commit
"""


def verdicts(work, commands):
    results = work.results(*map(run, commands))
    kinds = ("ran" if "Denied" not in each else "asks" if "rule" in each else "protected" for each in results)
    return dict(zip(commands, kinds, strict=True))


def test_a_command_runs_unasked_only_if_it_plainly_reads(work):
    work.write(".husky/pre-commit", "true").commit().write("src/.keep", "")
    listed = {"ran": READING, "asks": ACTING}
    expected = {command: kind for kind, commands in listed.items() for command in commands.strip().split("\n")}
    assert verdicts(work, list(expected)) == expected
    work.write(".env", "A=1").configure('[permissions]\nallow_commands = ["*"]')
    expected = dict.fromkeys(PROTECTED.strip().split("\n"), "protected")
    expected |= dict.fromkeys(['git commit -am "Support .env files"', "awk '/^.env/ {print}' README.md"], "ran")
    assert verdicts(work, list(expected)) == expected
    assert not (work.root / "made").exists()


def test_the_workspace_cannot_make_a_reading_command_run_something(work):
    work.commit().write("--pre=sh", "").write("bin/wc", "#!/bin/sh\ntouch made\n")
    (work.root / "bin/wc").chmod(0o755)
    work.env["PATH"] = f"bin{os.pathsep}{work.env['PATH']}"
    work.write("bare/HEAD", "ref: refs/heads/main").write("bare/objects/x", "").write("bare/refs/x", "")
    expected = dict.fromkeys(["rg x *", "wc README.md", "cd bare && git log", "git -C bare log"], "asks")
    expected |= dict.fromkeys(["rg x src/*", "git log"], "ran")
    assert verdicts(work, list(expected)) == expected
    for setting in ("core.fsmonitor", "diff.external", "filter.x.clean"):
        work.git("config", setting, "touch made")
        assert outcomes(work, [run("git status")]) == ["asks"]
        work.git("config", "--unset", setting)


def test_a_search_that_would_reach_a_denied_file_is_not_plain(work):
    work.configure('[permissions]\ndeny_paths = ["private"]')
    work.write("docs/private/plan.txt", "classified").commit()
    expected = dict.fromkeys(["grep -r class .", "rg class", "rg class d*", "git grep class", "git show"], "asks")
    expected |= dict.fromkeys(["rg class src", "git status"], "ran")
    assert verdicts(work, list(expected)) == expected


@pytest.mark.parametrize(
    "command, grant",
    [
        ("pytest -q tests/a.py", "pytest *"),
        ("npm run test -- --watch", "npm run test *"),
        ("git commit -m x", "git commit *"),
        ("git add src", "git add *"),
        ("uv run pytest -x", "uv run pytest *"),
        ("python -m pytest -x", "python -m pytest *"),
        ("python manage.py test shop", "python manage.py test shop *"),
        ("./check.sh --fast", "./check.sh *"),
        ("terraform plan -out x", "terraform plan *"),
        *((command, None) for command in ["rm -rf build", "python -c 1", "sh -c ls", "git -C x commit", "make"]),
        *((command, None) for command in ["git push origin", "sudo ls", "npm run -s x", "uv run python", "A=1 ls"]),
    ],
)
def test_always_offers_a_prefix_unless_that_would_allow_anything(project, command, grant):
    project.write("src/a.py", "").write("manage.py", "")
    assert grant_for(simple_commands(command)[0], project.root) == (("rule", grant) if grant else ("command", command))


def test_files_that_others_run_are_protected(work):
    work.commit().git("config", "core.hooksPath", "tools/hooks")
    work.git("config", "include.path", "../shared.cfg")
    work.write(".claude/settings.json", '{"hooks": {"Stop": [{"command": "$CLAUDE_PROJECT_DIR/scripts/stop.sh"}]}}')
    work.write("scripts/check.py", "").write(
        ".husky/pre-push", "# see src/web.py\npython scripts/lint.py\npython -m a.b"
    )
    (work.root / ".git/hooks").mkdir(exist_ok=True)
    (work.root / ".git/hooks/pre-commit").symlink_to("../../scripts/check.py")
    names = [".githooks/pre-commit", "tools/hooks/pre-commit", ".husky/pre-commit", ".claude/settings.local.json"]
    names += [
        ".mcp.json",
        ".VSCode/tasks.json",
        "web/.pre-commit-config.yaml",
        ".github/workflows/ci.yml",
        "shared.cfg",
    ]
    names += ["scripts/stop.sh", "scripts/lint.py", "scripts/check.py", "a/b.py"]
    free = [write(".claude/rules/a.md"), write("scripts/other.sh"), write("tools/x"), read(".claude/settings.json")]
    free.append(edit("src/web.py", "ada", "bob"))
    assert outcomes(work, [*map(write, names), *free]) == ["asks"] * len(names) + ["ran"] * len(free)


def test_values_from_secret_files_are_masked_in_any_output(work):
    work.write(".gitignore", "local/\n").write(".env", "DB_PASSWORD=rotated-away\n").commit()
    work.write(".env", 'DB_PASSWORD=hunter2\nexport API_TOKEN="two words" # note\nLOGIN=alice\nMODE=development\n')
    work.write("src/.env", "DB_PASSWORD=shop\nREDIS_PASSWORD=test\nTOKEN_TTL=3600\n")
    work.write("local/secrets.yml", "mail:\r\n  password: caf\xe9-noir\r\n  user: bert\r\n".encode("utf-16"))
    work.write("credentials.json", '{"id": 1, "client_secret": "s3cr\\"et"}')
    work.write(
        "show.sh", ". ./.env; seq 9000; echo $DB_PASSWORD $API_TOKEN in $MODE shop test 3600 caf\xe9-noir; seq 9000"
    )
    work.configure('[permissions]\nallow_commands = ["sh *"]')
    work.write("db/.pgpass", "db:5432:app:app:open sesame\n").write(
        "db/secrets.yml", "password: |\n  blocked\nid: Yml4Value\n"
    )
    work.write(
        "db/.env", "URL=postgres://app:in-a-url@db\nSESSION_KEY=session\nREGION=us-east-1\nAPP=MyShopApp\nDEBUG=1\n"
    )
    work.write("a.py", source := "import session  # DEBUG=1 in us-east-1\nclass MyShopApp: ...")
    work.write("dump.sh", "grep -rh -e PASS -e LOGIN -e client_s . ; grep -rh . db; echo in-a-url")
    commands = ["grep -rn PASSWORD .", "sh dump.sh", "rg -uu 'user:|LOGIN'", "git diff"]
    *results, script, pieces = work.results(*map(run, [*commands, "sh show.sh", "grep -rho 'hunt..' ."]))
    assert "./.env:1:DB_PASSWORD=*******" in results[0] and "-DB_PASSWORD=****" in results[3]
    assert not re.search("hunter2|sesame|blocked|Yml4|in-a-url|two words|alice|bert|s3cr|rotated", "".join(results))
    assert (
        "\n******* ********* in development shop test 3600 *********\n"
        in Path(re.search(r"is in (.+) …", script)[1]).read_text()
    )
    assert "needs approval" in pieces and results[0].endswith("mask values that are in credential files.]")
    assert work.results(run("cat a.py")) == [source] and outcomes(work, [run("grep -rh x .")]) == ["asks"]
