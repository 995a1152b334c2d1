import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clinjudge
from clinjudge import ClinjudgeError
from clinjudge.files.columns import Columns
from clinjudge.files.tables import read_table
from tests.samples import lines, veracity_flags, write_csv

COLUMNS = Columns({"id": ("id", "encounter_id"), "note": ("note",)}, required=("note",))
ROWS = [{"id": "007", "note": 'Café; 50 µg, "as needed"\nIt’s fine.'}, {"id": "NA", "note": "None"}]


def read(table):
    return [{"id": row.name("id"), "note": row.text("note")} for row in read_table(table, COLUMNS)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "mac_roman"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_encodings_and_separators(encoding, delimiter):
    assert read(write_csv("t.csv", ROWS, encoding, delimiter=delimiter)) == ROWS


def test_gbk():
    rows = [{"id": "1", "note": "患者咳嗽三天，无发热。"}]
    assert read(write_csv("t.csv", rows, "gbk")) == rows


def test_title_rows_blank_rows_and_any_header_case():
    Path("t.csv").write_text("Ward export\n\n Encounter ID ,NOTE\n1,a\n,\n\n2,b\n")
    assert read("t.csv") == [{"id": "1", "note": "a"}, {"id": "2", "note": "b"}]
    assert [row.place for row in read_table("t.csv", COLUMNS)] == ["t.csv, row 4", "t.csv, row 7"]


def test_a_code_fence_and_padding_nuls_are_not_data():
    Path("t.csv").write_text("```csv\nid,note\n1,a\0\0\n```\n")
    assert read("t.csv") == [{"id": "1", "note": "a"}]


def test_a_very_long_cell():
    rows = [{"id": "1", "note": "word " * 200_000}]
    assert read(write_csv("t.csv", rows)) == rows


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("t.json", lambda path: path.write_text(json.dumps(ROWS, indent=2))),
        ("t.json", lambda path: path.write_text(json.dumps({"notes": ROWS}), encoding="utf-16")),
        ("t.jsonl", lambda path: path.write_text("\r\n\r\n".join(map(json.dumps, ROWS)), encoding="utf-8-sig")),
        ("t.parquet", lambda path: pd.DataFrame(ROWS).to_parquet(path)),
        ("t.xlsx", lambda path: pd.DataFrame(ROWS).to_excel(path, index=False, startrow=2)),
    ],
)
def test_other_formats(name, write):
    write(Path(name))
    assert read(name) == ROWS


def test_data_in_memory():
    assert read(pd.DataFrame(ROWS)) == read(pd.DataFrame(ROWS).set_index("id")) == read(ROWS) == ROWS
    assert read(pd.DataFrame({"id": [1.0], "note": [float("nan")]})) == [{"id": "1", "note": ""}]


def test_a_text_that_excel_has_cut_is_refused_unless_its_column_is_unused():
    pd.DataFrame([{"id": "a", "note": "b", "remark": "x" * 32_767}]).to_excel("t.xlsx", index=False)
    assert read("t.xlsx") == [{"id": "a", "note": "b"}]
    pd.DataFrame([{"id": "a", "note": "x" * 32_767}]).to_excel("t.xlsx", index=False)
    with pytest.raises(ClinjudgeError, match="row 2: cell B2 has 32,767 characters"):
        read("t.xlsx")


def test_a_workbook_reads_as_it_is_displayed():
    book = openpyxl.Workbook()
    book.active.append(["How to fill this in"])
    sheet = book.create_sheet("Notes")
    for row in (["id", "note"], [7, "a"], [None, "b"]):
        sheet.append(row)
    sheet["A2"].number_format = "000"
    sheet.merge_cells("A2:A3")
    book.save("t.xlsx")
    assert read("t.xlsx") == [{"id": "007", "note": "a"}, {"id": "007", "note": "b"}]


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("t.csv", b"", "is empty"),
        ("t.csv", b"id,note\n", "no rows"),
        ("t.csv", b"id,text\n1,SECRET\n", "row 1: there is no 'note' column"),
        ("t.csv", b"id,note,note\n1,a,b\n", "two columns"),
        ("t.csv", b'id,note\n1,a\n2,"SECRET\n', "row 3: a quoted cell"),
        ("t.csv", b"id,note\n1,SECRET,more\n", "row 2: the row has 3 cells"),
        ("t.csv", b"\x89PNG\0\0\0\1" * 20, "t.csv"),
        ("t.jsonl", b'{"note": "a"}\n{"note": "SECRET\n', "line 2"),
        ("t.json", b'["SECRET"]', "row 1: expected an object"),
        ("t.xlsx", b"PK\x03\x04SECRET", "not a readable XLSX"),
        ("t.xls", b"\xd0\xcf\x11\xe0SECRET", "Save it as plain XLSX"),
        ("t.parquet", b"PAR1SECRET", "not a readable Parquet"),
    ],
)
def test_errors_name_the_place_and_quote_no_text(name, content, complaint):
    Path(name).write_bytes(content)
    with pytest.raises(ClinjudgeError) as error:
        read(name)
    assert name in str(error.value)
    assert complaint in str(error.value)
    assert "SECRET" not in str(error.value)


CELLS = st.text(st.sampled_from('ab é,;"\t\n|\u2028'), max_size=20).map(lambda text: f"x{text}x")


@given(st.lists(CELLS, min_size=1, max_size=4), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-16"]))
def test_what_a_spreadsheet_writes_is_read_back(tmp_path_factory, notes, delimiter, encoding):
    rows = [{"id": str(number), "note": note} for number, note in enumerate(notes)]
    assert read(write_csv(tmp_path_factory.getbasetemp() / "t.csv", rows, encoding, delimiter=delimiter)) == rows


@given(st.sampled_from([b"", b"id,note\n", b'{"note": ', b"\xff\xfe"]), st.binary(max_size=60))
def test_any_bytes_give_rows_or_an_error_that_names_the_file(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(start + rest)
    try:
        assert read(path)
    except ClinjudgeError as error:
        assert "any.csv" in str(error)


@pytest.mark.parametrize(
    ("encoding", "note"),
    [
        ("cp1250", "Pacjentka ma gorączkę od wczoraj i zgłasza ból gardła. Źle śpi."),
        ("cp1251", "Пациент жалуется на кашель и боль в горле."),
        ("cp1254", "Hastanın öksürüğü ve ateşi var. İlaç günde iki kez."),
    ],
)
def test_a_legacy_encoding_is_read_and_named(encoding, note, caplog):
    assert read(write_csv("t.csv", [{"id": "1", "note": note}], encoding))[0]["note"] == note
    assert f"t.csv is not Unicode, and was read as {encoding}" in caplog.text


def test_an_encoding_can_be_named_for_the_files_that_are_not_unicode(cli, server):
    note = "Levothyroxine 50 µg, ½ tablet."
    write_csv("t.csv", [{"note": note, "transcript": note}], "cp850")
    write_csv("c.csv", [{"question": note}])
    ended = cli(
        "score", "t.csv", "--checklist", "c.csv", "--encoding", "cp850", *veracity_flags(server), "--only", "recall"
    )
    assert "not Unicode" not in ended.err
    assert {lines("run", "notes.jsonl")[0]["note"], lines("run")[0]["item"]} == {note}
    clinjudge.score("t.csv", encoding="cp850", judge="openai/gpt-4o", api_base=server.url, only="style", out="again")
    assert lines("again", "notes.jsonl")[0]["note"] == note
    assert "no such encoding" in cli("score", "t.csv", "--encoding", "rot13").err
