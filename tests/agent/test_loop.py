"""Limits, failures and compaction."""

from agent.calls import read

from benchmarks.agent.scripted import Say


def test_limits_end_a_turn_cleanly(work, model):
    model.otherwise = read("README.md")
    work.configure("[limits]\nsteps = 3")
    outcome = work.turn()
    assert (outcome["stop_reason"], len(model.requests)) == ("steps", 3) and "limit of 3 steps" in outcome["answer"]
    work.configure(f"[limits]\nturn_tokens = {model.requests[-1]['tokens'] * 3 // 2}")
    assert (work.turn(options=["--resume"])["stop_reason"], len(model.requests)) == ("tokens", 2)
    outcome = work.turn(Say("Half", [("write_file", '{"path": "x", "content": "')], "length"), options=["--resume"])
    assert (outcome["stop_reason"], outcome["answer"], len(model.results())) == ("tokens", "Half", 5)


def test_failures_are_retried_and_leave_the_conversation_resumable(work, model):
    cut = Say("Lost words", [("write_file", {"path": "x", "content": ""})], finish=None)
    outcome = work.turn(Say("slow down", status=429), Say("busy", status=503), cut, "Whole.")
    assert (outcome["answer"], len(model.requests)) == ("Whole.", 4) and not (work.root / "x").exists()

    model.will(read("README.md"), Say(f"bad key {work.KEY}", status=401))
    error = work.error("chat", "--print", "First.")
    assert "HTTP 401: bad key [key]. Check the key." in error and len(model.requests) == 2
    conversation = error.split("--resume ")[1].split("`")[0]
    work.configure("[limits]\nretries = 0")
    model.will(cut)
    assert "broke off" in work.error("chat", "--print", "Second.", "--resume", conversation)
    work.turn(message="Third.", options=["--resume", conversation])
    roles = [message["role"] for message in model.requests[0]["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "user", "user"]


def test_compaction_keeps_requests_in_the_window_and_the_saved_conversation_whole(work, model):
    def long_task(request):
        if "tools" not in request:
            summaries.append(request)
            return f"Summary {len(summaries)}." if len(summaries) != 2 else Say("down", status=500)
        return next(steps, "Finished.")

    work.write("long.txt", "a line of some length, to fill the window\n" * 60)
    work.configure("[limits]\ncontext_tokens = 12000")
    model.otherwise, model.window = long_task, 12_000
    summaries, steps = [], iter([read("long.txt")] * 30)
    outcome = work.turn(message="Never touch the lockfile.")
    assert outcome["answer"] == "Finished." and len(summaries) >= 3
    assert "Summary 1." in summaries[1]["messages"][1]["content"]
    opening = model.requests[-1]["messages"][1]["content"]
    assert f"Summary {len(summaries)}." in opening and "Never touch the lockfile." in opening
    results = [str(record["message"]) for record in work.records(outcome["conversation"]) if record["type"] == "result"]
    assert len(results) == 30 and all("60: a line" in text for text in results)

    work.configure("")  # The window is now far smaller than the settings say.
    steps = iter([read("long.txt")] * 14)
    assert work.json("chat", "--resume", "--print", "More.")["answer"] == "Finished."
    assert len(model.refused) == 1

    # A message that can never fit fails its turn, and no later one.
    assert "Set context_tokens" in work.error("chat", "--print", "word " * 20_000)
    assert work.json("chat", "--resume", "--print", "Sorry.")["answer"] == "Finished."
