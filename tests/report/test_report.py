import csv
import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from clinjudge import ClinjudgeError, write_report
from clinjudge.files import sheets
from clinjudge.files.columns import Columns
from clinjudge.files.tables import read_table
from clinjudge.report.wording import figure
from tests.samples import ATTACK, two_systems, veracity_flags, visit, write_csv


def cells(path):
    return [cell for sheet in openpyxl.load_workbook(path) for row in sheet for cell in row if cell.value is not None]


def csv_rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_users_text_stays_text_in_terminals_spreadsheets_and_markdown(cli, score):
    rows = [{**row, "system": ATTACK + row["system"], "facts": [ATTACK], ATTACK: ATTACK} for row in two_systems(2)]
    score(
        [
            {**row, "id": ATTACK + row["id"], "checklist": [ATTACK], "note": f"{ATTACK}\n" * (row is rows[0]) + "A."}
            for row in rows
        ]
    )
    for command in ("report", "compare"):
        ended = cli(command, "run", "--by", ATTACK, "--export", "x.xlsx", "--export", "x.csv", "--markdown", "x.md")
        assert (ended.status, "\x1b" in ended.out, "[red]x[/blue]" in ended.out) == (0, False, True)
        assert {cell.data_type for cell in cells("x.xlsx") if str(cell.value).startswith("=")} == {"s"}
        texts = [
            text for path in Path().glob("x*.csv") for row in csv_rows(path) for pair in row.items() for text in pair
        ]
        assert f"'{ATTACK}" in texts and not any(text.startswith("=") for text in texts)
        blocks = MarkdownIt("gfm-like", {"linkify": False}).parse(Path("x.md").read_text())
        assert {token.type for block in blocks for token in block.children or ()} == {"text"}
        assert "@team" not in Path("x.md").read_text()


def test_exports_hold_the_runs_figures(score):
    run = score(two_systems(3), export=["x.xlsx", "out/x.csv"])
    verdicts, scores = csv_rows("out/x.csv"), csv_rows("out/x.scores.csv")
    assert [row["item_id"] for row in verdicts] == run.verdicts["item_id"].tolist()
    assert [float(row["interval_low"]) for row in scores] == [low for low, _ in run.summary["interval"]]
    book = openpyxl.load_workbook("x.xlsx")
    assert book.sheetnames == ["Scores", "Risk", "Differences", "Sections", "Notes", "Verdicts", "About"]
    assert [cell.value for cell in book["Scores"]["C"]][:2] == ["score", 1]
    assert book["Verdicts"].max_row == len(verdicts) + 1


@given(st.lists(st.text("'=-+@ \t\n\",;a_x0\x1b", min_size=1).filter(str.strip), min_size=1, max_size=3))
def test_a_written_cell_reads_back_the_same(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    sheets.write_csv(path, [["text"], *([text] for text in texts)])
    assert [row.text("text") for row in read_table(path, Columns({"text": ["text"]}, ["text"]))] == texts


def test_what_a_sheet_cannot_hold_is_cut_with_a_warning_or_goes_on_the_next(monkeypatch, caplog):
    monkeypatch.setattr(sheets, "_ROWS_ON_A_SHEET", 2)
    sheets.write_workbook(Path("x.xlsx"), {"Rows": [["n"], ["🙂" * 20_000], [2], [3]]})
    book = openpyxl.load_workbook("x.xlsx")
    assert (book.sheetnames, book["Rows 2"]["A2"].value) == (["Rows", "Rows 2"], 3)
    assert book["Rows"]["A2"].value.endswith("too long for a cell]") and "were cut" in caplog.text


def test_an_export_never_replaces_an_input(server, score):
    write_csv("x.notes.csv", [visit()])
    for name in ("x.notes.csv", "x.csv"):
        with pytest.raises(ClinjudgeError, match="is an input"):
            score("x.notes.csv", export=name)
    assert not server.calls


def test_no_text_leaves_out_every_text_of_the_patients(cli, server):
    for system, extra in (("a", "Zebedee"), ("b", "")):
        Path(system).mkdir()
        for number in range(2):
            note = f"# Zebedee Quill\nZebedee has a cough. {extra}" if number else ""
            Path(f"{system}/Zebedee{number}.note.txt").write_text(note)
            Path(f"{system}/Zebedee{number}.transcript.txt").write_text("Zebedee: Zebedee has a cough.")
            Path(f"{system}/Zebedee{number}.reference.txt").write_text("Zebedee Quill is tall.")
    flags = [*veracity_flags(server), "--only", "recall,style", "--show-text"]
    assert "Zebedee" in cli("score", "a", "b", *flags).out
    for command in (["score", "a", "b", *flags], ["report", "run"], ["compare", "run", "--out", "out"]):
        ended = cli(*command, "--no-text", "--export", "out/x.xlsx", "--export", "out/x.csv", "--markdown", "out/x.md")
        written = [Path("run/report.html"), *(path for path in Path("out").iterdir() if path.suffix != ".xlsx")]
        texts = [
            ended.out,
            ended.err,
            *(path.read_text() for path in written),
            *(str(cell.value) for cell in cells("out/x.xlsx")),
        ]
        assert (ended.status, [text[:80] for text in texts if "zebedee" in text.lower()]) == (0, [])
    assert "Zebedee" not in json.dumps(json.loads(Path("run/summary.json").read_text())["systems"])


def test_the_markdown_summary_leads_with_the_gates_and_holds_no_patient_text(score):
    run = score(two_systems(8), fail_under="recall=0.9", markdown="pr.md")
    text = Path("pr.md").read_text()
    assert text.startswith("## clinjudge: 1 of 2 gates failed\n\n- Gate FAILED: recall.score at least 0.9, for new")
    assert run.to_dict()["conclusions"][0] in text
    assert "| recall | 1.00 | 0.67 | -0.33 |" in text
    assert "cough" not in text


def test_the_terminal_leads_with_the_worst(server, cli):
    server.respond = lambda call: (
        "### Question 1\nResponse C: No.\n### Question 2\nFault: contradicted\nResponse C: No."
    )
    write_csv("notes.csv", [visit(facts="A rash.\nTake 50 mg.")])
    printed = cli("score", "notes.csv", *veracity_flags(server), "--show-text").out
    assert printed.index("Take 50 mg.") < printed.index("A rash.") < printed.index("2/2")


def test_rounding_never_hides_a_fault():
    assert [figure(value) for value in (0.999, 0.001, 1, 0, None)] == ["0.99", "0.01", "1.00", "0.00", "none"]


@pytest.mark.parametrize(("flag", "name"), [("markdown", "mine.md"), ("export", "mine.csv")])
def test_neither_a_users_own_file_nor_a_link_is_replaced(score, flag, name):
    run = score([visit()], only="veracity")
    Path(name).write_text("my own words")
    Path(f"link-{name}").symlink_to("elsewhere")
    for target in (name, f"link-{name}"):
        with pytest.raises(ClinjudgeError, match=name):
            write_report(run, **{flag: target})
    assert (Path(name).read_text(), Path(f"link-{name}").is_symlink()) == ("my own words", True)
