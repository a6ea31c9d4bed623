"""What docs/agent.md shows is true."""

import re
import shlex
import tomllib

from docs.test_docs import ROOT

from vera.agent.clients.terminal import COMMANDS
from vera.agent.config import Config, Denials, Limits

PAGE = (ROOT / "docs/agent.md").read_text(encoding="utf-8")


def test_the_settings_load_and_the_tables_match_the_code():
    models, rules, denials, extensions = map(tomllib.loads, re.findall(r"(?s)```toml\n(.*?)```", PAGE))
    assert all(map(Config.model_validate, [models, rules, extensions])) and Denials.model_validate(denials).deny_paths
    for name, field in Limits.model_fields.items():
        assert f"| `{name}` | {field.default:,} | {field.description} |" in PAGE
    assert [name for name in COMMANDS if f"`{name}" not in PAGE] == []


def test_the_commands_run(work, model):
    (example,) = re.findall(r"(?s)```markdown\n(.*?)```", PAGE)
    work.configure(example, "agents/review.md")
    lines = re.findall(r"(?m)^vera (.+?)(?: +#.*)?$", PAGE)
    assert len(lines) > 3
    for arguments in map(shlex.split, lines):
        if arguments[0] == "ask" or "--print" in arguments:
            assert "Done." in work.text(*arguments)
        else:
            with work.terminal(*arguments[1:]) as terminal:
                terminal.expect("/help")
