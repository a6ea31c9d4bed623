"""A search's default text is as long as the doubt, and each of its rows earns its place."""

import re

import pytest
from harness import Project

FILES = '''
--- billing/refunds.py
import ledger
from gateway import (
    refund_receipt,
    settle,
)

def refund_payment(order, amount):
    """Give a customer their money back."""
    if amount > order.paid:
        raise ValueError("refund exceeds the payment")
    settle(order.card, -amount)
    return ledger.record(order, amount)

def payment_summary(order):
    rows = ledger.rows(order)
    return sum(row.amount for row in rows if row.is_payment)

class Refund:
    def __init__(self, order, receipt):
        self.order = order
        self.receipt = receipt

    def get_receipt(self):
        return self.receipt

def mail_refund_receipt(customer, refund):
    if not customer.address:
        return None
    return post(customer.address, render(refund))
--- web/refunds.css
.refund-receipt .mail {
  color: red;
}
--- jobs/thumbnails.py
def shrink_picture(picture):
    if picture.width > 100:
        return picture.scaled(100)
    return picture
--- jobs/avatars.py
def crop_avatar(user):
    for size in (16, 32):
        user.picture.shrink(size).store()
--- jobs/banners.py
def fit_banner(page, limits):
    while page.picture.height > limits.top:
        page.picture = shrink(page.picture)
'''
EXPORTER = """
def export_{0}(store, folder):
    rows = store.read_all("{0}")
    target = folder / "export.csv"
    with target.open("w") as file:
        for row in rows:
            if row.is_visible:
                file.write(",".join(row.cells))
    return target
"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")
    project = Project(folder / "app", folder / "home").add(FILES)
    for name in ("users", "orders", "items"):
        project.write(f"exports/{name}.py", EXPORTER.format(name).lstrip())
    return project


def bodies(text):
    return re.findall(r"(?m)^```(\S+:\d+-\d+)", text)


def rows(text):
    return re.findall(r"(?m)^(\S+:\d+-\d+)", re.sub(r"(?ms)^```.*?^```$", "", text))


def test_a_clear_hit_has_the_only_body_and_the_next_are_rows(app):
    text = app.text("search", "refund exceeds the payment amount settle card")
    assert text.startswith("```billing/refunds.py:7-12 function:refund_payment\ndef refund_payment(order, amount):\n")
    assert len(bodies(text)) == 1
    assert "\nbilling/refunds.py:14-16 payment_summary" in text


def test_doubt_brings_more_bodies_and_never_over_three(app):
    assert 2 <= len(bodies(app.text("search", "shrink a picture when too large"))) <= 3


async def test_a_stated_size_gives_that_many_bodies_and_json_keeps_its_hits(app):
    query = "refund exceeds the payment amount settle card"
    assert len(app.json("search", query)) == 5
    assert len(bodies(app.text("search", query, "--max-lines", 30))) > 3
    async with app.server() as agent:
        assert len(bodies(await agent.call("search_code", query=query, limit=5))) == 5
        assert len(bodies(await agent.call("search_code", query=query, limit=None))) == 1
        (tool,) = (each for each in (await agent.client.list_tools()).tools if each.name == "search_code")
    assert "default" not in tool.input_schema["properties"]["limit"]  # some clients would fill it in


def test_each_of_several_queries_has_its_body(app):
    text = app.text(
        "search", "refund exceeds the payment", "crop the avatar", "refund payment settle", "kubernetes helm"
    )
    assert bodies(text)[:2] == ["billing/refunds.py:7-12", "jobs/avatars.py:1-3"]
    assert text.count("refunds.py:7-12") == 1
    assert text.startswith('No good match for "kubernetes helm".')


def test_a_whole_issue_gets_more_than_a_question(app):
    issue = "Refund is wrong\n\nThe payment summary shows the amount twice.\nThen the receipt mail has a huge picture."
    text = app.text("search", issue)
    assert len(bodies(text)) > 1
    assert len(bodies(text) + rows(text)) >= 6


def test_the_next_page_skips_nothing(project):
    for number in range(40):
        words = " ".join(f"w{number}x{each}" for each in range(9))
        project.write(f"{number:02}.py", f"def drain_{number}(queue):\n    return queue.flush('{words}')\n")
    seen, offset = set(), 0
    while offset is not None:
        text = project.text("search", "flush the queue", "--offset", offset)
        seen |= {*bodies(text), *rows(text)}
        offset = next(map(int, re.findall(r"Next: offset=(\d+)", text)), None)
    assert len(seen) == 40


def test_near_copies_are_one_row(app):
    text = app.text("search", "export visible rows as csv")
    assert bodies(text) == ["exports/items.py:1-8"]
    assert "\nLike export_items: exports/orders.py:1-8 export_orders, exports/users.py:1-8 export_users\n" in text
    assert "Like" not in app.text("search", "--like", "exports/items.py:1")


def test_getters_style_rules_and_imports_appear_only_when_asked_about(app):
    query = "mail the refund receipt to a customer"
    ranked = {(hit["file_path"], hit["line_start"]) for hit in app.json("search", query, "-n", 20)}
    assert {("web/refunds.css", 1), ("billing/refunds.py", 1)} <= ranked
    text = app.text("search", query)
    assert "mail_refund_receipt" in text
    assert not re.search(r"\.css|get_receipt|__init__|refunds.py:1-", text)
    assert "web/refunds.css:1-3" in app.text("search", "css color of the refund receipt")
    assert "def get_receipt" in app.text("search", "get_receipt")
    assert "billing/refunds.py:1-" in app.text("search", "what imports the gateway")


def test_a_miss_is_short_and_says_what_to_try(app):
    text = app.text("search", "rotate the kubernetes ingress certificate of a page", "--path", "jobs")
    assert text.startswith("No good match. The code lacks the words: rotate, kubernetes, ingress, certificate. Try")
    assert "loosen path" in text
    assert (bodies(text), rows(text)[0]) == ([], "jobs/banners.py:1-3")


def test_words_that_only_a_translation_has_are_lacking(project):
    project.write("app.py", "def purge(sessions):\n    sessions.clear()\n")
    project.write("locales/de.json", '{\n  "gone": "Abgelaufene Sitzungen werden entfernt"\n}\n')
    assert "The code lacks the words: abgelaufene, sitzungen." in project.text("search", "abgelaufene Sitzungen")
    assert "The code lacks the words: 会话过期." in project.text("search", "会话过期")


@pytest.mark.parametrize("query", ["refund_paymnet", "refnud_payment", "refundPaymet", "who calls refnd_payment"])
def test_a_misspelt_name_finds_the_right_one(app, query):
    text = app.text("search", query)
    assert text.startswith(f"The code has no {query.split()[-1]}, so this is for refund_payment.\n")
    assert bodies(text)[0] == "billing/refunds.py:7-12"


def test_a_guess_at_a_name_is_no_misspelling(app):
    assert "The code has no" not in app.text("search", "settle refund_payments_order")


def test_generated_files_are_mentioned_only_if_one_would_have_a_body(project):
    project.write("users.py", "def list_users(store):\n    if store:\n        return store.users()\n")
    project.write("users_pb2.py", "NAMES = 'list of users'\n\n\ndef wire_descriptor():\n    return b''\n")
    assert "users_pb2.py" in project.text("search", "list the users", "--include-generated")
    assert "Generated" not in project.text("search", "list the users")
