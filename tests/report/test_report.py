from html.parser import HTMLParser

from clinjudge.report import html
from clinjudge.report.terminal import print_run
from clinjudge.report.wording import figure
from tests.samples import visit, visits

ATTACK = '<script>alert(1)</script> <img src="http://127.0.0.1:9/x"> [red]x[/blue] \x1b[2J'


class Page(HTMLParser):
    def __init__(self, run):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed((run.folder / "report.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return {value for attribute, value in self.attributes if attribute == name}


def test_users_text_stays_text(score, capsys):
    run = score([visit(ATTACK, system=ATTACK, note=ATTACK, facts=[ATTACK])])
    page = Page(run)
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert "<script>alert(1)</script>" in page.text
    print_run(run.folder)
    printed = capsys.readouterr().out
    assert "[red]x[/blue]" in printed
    assert "\x1b" not in printed


def test_the_report_shows_evidence_and_links_only_within_itself(score):
    run = score([visit()])
    page = Page(run)
    assert {f"#{anchor}" for anchor in page.values("id")} >= page.values("href") != set()
    for expected in ("I have had no fever at all.", "Unsupported", run.to_dict()["signature"], "not a medical device"):
        assert expected in page.text


def test_a_large_report_keeps_the_worst_notes_and_says_so(score, monkeypatch):
    monkeypatch.setattr(html, "MAX_NOTES_SHOWN", 2)
    page = Page(score([*visits(3, facts=["no fever"]), visit("bad", facts=["A rash."])], only="veracity"))
    assert page.values("id") == {"note-1", "note-4"}
    assert "All 4 are in verdicts.jsonl" in page.text


def test_the_terminal_leads_with_the_worst(server, score, capsys):
    server.respond = lambda call: (
        "### Question 1\nResponse C: No.\n### Question 2\nFault: contradicted\nResponse C: No."
    )
    print_run(score([visit(facts=["A rash.", "Take 50 mg."])], only="veracity").folder)
    printed = capsys.readouterr().out
    assert printed.index("Take 50 mg.") < printed.index("A rash.") < printed.index("2/2")


def test_rounding_never_hides_a_fault():
    assert [figure(value) for value in (0.999, 0.001, 1, 0, None)] == ["0.99", "0.01", "1.00", "0.00", "none"]
