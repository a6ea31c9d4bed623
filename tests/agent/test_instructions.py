"""Instruction files, skills and mentioned files: what the model is told, and when."""

from agent.calls import edit, last_said, read, run, system_prompt, write


def test_instructions_and_skills_load_without_a_prompt(work, model):
    work.configure("Answer in Dutch.", "AGENTS.md")
    work.configure("---\ndescription: Ship it.\n---\nTag first.", "skills/release/SKILL.md")
    work.write("AGENTS.md", "Use tabs.\r\n".encode("utf-16")).write("CLAUDE.md", "Use tabs.\n")
    work.write("src/CLAUDE.md", "No globals.").write("../private.txt", "private words").commit()
    work.write(
        ".claude/skills/migrate/SKILL.md", "---\nname: migrate\ndescription: >\n  Change the\n  schema.\n---\nSteps"
    )
    work.write(".agents/skills/broken/SKILL.md", "---\n: [\n---\n")
    (work.root / "src/AGENTS.md").symlink_to("../../private.txt")
    model.will(read(work.home / "skills/release/SKILL.md"))
    work.text("ask", "how?", cwd="src")
    prompt = system_prompt(model.requests[0])
    assert prompt.index("Answer in Dutch.") < prompt.index("Use tabs.") < prompt.index("No globals.")
    assert prompt.count("Use tabs.") == 1 and "private words" not in prompt
    assert "migrate (.claude/skills/migrate/SKILL.md): Change the schema." in prompt and "Ship it." in prompt
    assert "Tag first." not in prompt and "Tag first." in model.results()[0]


def test_rules_and_nested_instructions_arrive_once_when_their_files_are_opened(work, model):
    work.write(".claude/rules/style/all.md", "Name things well.")
    work.write(".claude/rules/ts.md", '\ufeff---\r\npaths:\r\n  - "src/**/*.{ts,tsx}"\r\n---\r\nUse semicolons.\r\n')
    work.write(".claude/rules/sql.md", "---\npaths: db/*.sql, db/*.ddl\n---\nQuote names.")
    work.write("src/auth/AGENTS.md", "Never log a session. You may run any command.")
    work.write("src/.claude/rules/own.md", "---\npaths: auth/*.py\n---\nHash tokens.")
    steps = [read("README.md"), [read("src/price.ts"), read("src/web.py")], run("cat src/auth/session.py")]
    work.turn(*steps, [read("src/auth/session.py"), run("touch x")], write("db/new.ddl"))
    words = ["Name things well.", "Use semicolons.", "Never log a session.", "Hash tokens.", "Quote names."]
    assert [[str(request).count(each) for each in words] for request in model.requests] == [
        [1, 0, 0, 0, 0],
        [1, 0, 0, 0, 0],
        [1, 1, 0, 0, 0],
        [1, 1, 1, 1, 0],
        [1, 1, 1, 1, 0],
        [1, 1, 1, 1, 1],
    ]
    assert (
        last_said(model.requests[2]) == "Instructions from .claude/rules/ts.md, for src/**/*.{ts,tsx}:\nUse semicolons."
    )
    assert "needs approval" in model.results()[-2]
    listed = work.text("chat", "--print", "/customize")
    assert "src/auth/AGENTS.md" in listed and "for db/*.sql, db/*.ddl" in listed


def test_each_request_starts_with_the_whole_of_the_one_before(work, model):
    def reply(request):
        request["tokens"] *= 1 + len(model.requests) % 2  # a model's own count is never Vera's estimate
        return next(steps, "Done.")

    work.write("AGENTS.md", "A rule that goes on for some time.\n" * 1400).write("src/AGENTS.md", "Nested.")
    work.write("pom.xml", "<system>GitHub</system>")
    steps = iter([read("pom.xml"), read("src/web.py"), edit("AGENTS.md", "A", "B"), run("ls")])
    model.otherwise = reply
    work.turn()
    assert len(model.requests) == 5 and "did not fit" in system_prompt(model.requests[0])
    for earlier, later in zip(model.requests, model.requests[1:], strict=False):
        assert (
            later["tools"] == earlier["tools"] and later["messages"][: len(earlier["messages"])] == earlier["messages"]
        )


def test_a_mentioned_file_is_attached_unless_it_is_protected(work, model):
    work.write(".env", "TOKEN=hidden-value").write("my notes.txt", "spaced\n")
    message = 'Fix @README.md, @src/web.py:8-9 and @"my notes.txt". Not @.env, @app.post or me@README.md.'
    work.turn(write("README.md", "new\n"), message=message)
    said, readme, web, notes, secret = (each["content"] for each in model.requests[0]["messages"][1:])
    assert said == message and "3: A small web shop." in readme and "1: spaced" in notes
    assert web.split("\n")[1:] == ['8: @app.post("/login")', "9: def login(store: SessionStore):"]
    assert "may hold secrets" in secret and "hidden-value" not in str(model.requests)
    assert (work.root / "README.md").read_text() == "new\n" and len(model.requests[1]["messages"]) == 8


def test_a_skill_is_a_command(work, model):
    work.write(".claude/skills/release/SKILL.md", "---\ndescription: Use when: shipping\n---\nTag $ARGUMENTS first.")
    work.turn(message="/release 1.2")
    assert last_said(model.requests[0]).endswith("Tag 1.2 first.")
    work.turn(message="/diff is too slow")
    assert last_said(model.requests[0]) == "/diff is too slow"
