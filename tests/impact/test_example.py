from docs.test_examples import run_example


def test_the_example_prints_breaks_and_commands(shop):
    shop.write("src/web.py", (shop.root / "src/web.py").read_text().replace("SessionStore):", "SessionStore, user):"))
    assert run_example(shop, "tests_to_run.py", shop.root).splitlines() == [
        "tests/test_session.py:5: check this use of login",
        "python -m pytest tests/test_session.py",
    ]
