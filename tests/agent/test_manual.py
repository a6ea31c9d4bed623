"""What docs/agent.md shows is true."""

import re
import shlex

from docs.test_docs import ROOT

from vera.agent.clients.terminal.slash import COMMANDS
from vera.settings.agent import Limits, load_agent_settings, load_denials
from vera.settings.options import AGENT_OPTIONS

PAGE = (ROOT / "docs/agent.md").read_text(encoding="utf-8")


def test_the_settings_load_and_the_tables_match_the_code(tmp_path):
    models, rules, denials, extensions = re.findall(r"(?s)```toml\n(.*?)```", PAGE)
    (tmp_path / "agent.toml").write_text(models + rules + extensions)
    (tmp_path / ".vera-agent.toml").write_text(denials)
    assert load_agent_settings(tmp_path).extensions and load_denials(tmp_path).deny_paths
    for name, default in Limits._field_defaults.items():
        assert f"| `{name}` | {default:,} | {AGENT_OPTIONS[f'agent.limits.{name}'].about} |" in PAGE
    assert [name for name in COMMANDS if f"`/{name}" not in PAGE] == []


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
