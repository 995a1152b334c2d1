"""The files in `documents` are one fictional note, as LibreOffice saves it."""

import base64
import io
import json
import shutil
import zipfile
from pathlib import Path

import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from clinjudge import ClinjudgeError
from clinjudge.files.documents.cells import text_from_cell
from clinjudge.notes.reading import read_notes
from clinjudge.text.note.parsing import parse_note
from clinjudge.text.transcripts import transcript_segments
from tests.samples import word_file, write_csv

DOCUMENTS = Path(__file__).with_name("samples")
KINDS = {
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "rtf": "text/rtf",
    "pdf": "application/pdf",
    "html": "text/html",
}
EXPECTED = [
    "Subjective: Ida Marsh has had a dry cough for three days, which is worse at night and which began after she "
    "returned from a walking holiday in Wales.",
    "Subjective: She denies fever, chills or Chest pain.",
    "Subjective: She takes levothyroxine 50 µg daily and her temperature was 38 °C.",
    "Subjective: Wheeze: no",
    "Results: Potassium (12 March): 4.1",
    "Results: Chest X-ray (5 March): Small patch of consolidation at the right base with no effusion",
    "Results: Chest X-ray (12 March): Clear",
    "Plan: Asthma",
    "Plan: Asthma: Continue the inhaler",
    "Plan: Amoxicillin 500 mg",  # in Word and RTF, a tracked change from 250
]


def claims(text):
    return [": ".join((own.section, *own.parents, own.statement)) for own in parse_note(text).claims]


def read(value):
    return claims(text_from_cell("note", value, "here", None))


@pytest.mark.parametrize("suffix", KINDS)
def test_each_format_reads_alike_wherever_it_stands(suffix):
    Path("visits").mkdir()
    raw = Path(shutil.copy(DOCUMENTS / f"visit.{suffix}", f"visits/a.note.{suffix}")).read_bytes()
    attachment = {"contentType": KINDS[suffix], "data": base64.b64encode(raw).decode()}
    resource = {"resourceType": "DocumentReference", "content": [{"attachment": attachment}]}
    Path("export.json").write_text(json.dumps(resource))
    tables = ["visits", "export.json", write_csv("n.csv", [{"note": f"visits/a.note.{suffix}"}]), [{"note": raw}]]
    tables += [write_csv("cell.csv", [{"note": raw.decode()}])] if suffix in ("rtf", "html") else []
    for table in tables:
        found = claims(read_notes([table], {})[0].text)
        assert found[-len(EXPECTED) :] == EXPECTED
        assert (
            " ".join(" ".join(found[: -len(EXPECTED)]).replace("Note:", "").split())
            == "Patient: Ida Marsh DOB: 4 May 1961"
        )


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (
            "<table><tr><td><p>PLAN</p><p>No running</p><p>Naproxen</p></td></tr></table>",
            ["Plan: No running", "Plan: Naproxen"],
        ),
        ("<p>Takes <warfarin> if INR <2</p>", ["Note: Takes <warfarin> if INR <2"]),
        ("<div>Plan:\n- Rest\n- Fluids</div>", ["Plan: Rest", "Plan: Fluids"]),
        ("<p>Fever <input type=checkbox> Yes <input type=checkbox checked> No</p>", ["Note: Fever: no"]),
        (
            "<table><tr><th>Drug<th>Time<th>Dose<tr><td rowspan=2>Insulin<td>am<td>10<tr><td>pm<td>8<p>or 6</table>",
            [f"Note: Insulin ({own}" for own in ("Time): am", "Dose): 10", "Time): pm", "Dose): 8", "Dose): or 6")],
        ),
        (
            "<dl><dt>BP</dt><dd>120/80</dd></dl><p>WBC 7x10<sup>9</sup><s>No</s></p>",
            ["Note: BP: 120/80", "Note: WBC 7x10^9"],
        ),
        (
            "<table><tr><th><th colspan=2>Right<tr><th><th>Active<th>Passive<tr><td>Knee<td>90<td>100</table>",
            ["Note: Knee (Right Active): 90", "Note: Knee (Right Passive): 100"],
        ),
        pytest.param(
            word_file(
                '<w:p><w:r><w:t>25</w:t></w:r><w:r><w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>m</w:t></w:r>'
                "<w:r><w:t>g</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r></w:p>"
            ),
            ["Note: 25µg"],
            id="symbol",
        ),
        (r"{\rtf1{\fonttbl{\f1\froman\fcharset2 Symbol;}}25 {\f1 m}g}", ["Note: 25 µg"]),
        (r"{\rtf1{\field{\*\fldinst FORMCHECKBOX{\*\formfield\ffres0}}}Gout\par Rash}", ["Note: Rash"]),
        (r"{\rtf1\ansi Give \deleted 5\deleted0 10 \'b5g{\v  hidden}.\par}", ["Note: Give 10 µg."]),
    ],
)
def test_what_a_reader_sees_is_what_is_judged(stored, expected):
    assert read(stored) == expected


@pytest.mark.parametrize(
    "stored",
    [
        word_file("<w:p><w:r><w:t>Ann Lee   0:03</w:t><w:br/><w:t>Any fever?</w:t></w:r></w:p>" * 2),
        "<table>" + "<tr><td>0:03</td><td>Ann Lee</td><td>Any fever?</td></tr>" * 2 + "</table>",
        "<p><b>Ann Lee</b> (0:03)</p><p>Any fever?</p>" * 2,
        r"{\rtf1 " + r"[0:03] Ann Lee:\tab Any fever?\par " * 2 + "}",
    ],
)
def test_a_transcript_in_a_document_keeps_its_speakers(stored):
    segments = transcript_segments(text_from_cell("transcript", stored, "here", None))
    assert [(own.speaker, own.time, own.text) for own in segments] == [("Ann Lee", 3, "Any fever?")] * 2


def pdf_of(*, scan=False, password=None):
    writer = pypdf.PdfWriter(clone_from=DOCUMENTS / "visit.pdf")
    if scan:
        Image.new("L", (600, 800)).save(picture := io.BytesIO(), "PDF")
        writer.append(picture)
    if password:
        writer.encrypt(password)
    writer.write(out := io.BytesIO())
    return out.getvalue()


def drawn(*pages):
    """A PDF with each page's drawing commands."""
    writer, name = pypdf.PdfWriter(), pypdf.generic.NameObject
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    fonts = pypdf.generic.DictionaryObject({name(key): name(value) for key, value in font.items()})
    for key in ("/F", "/Font"):
        fonts = pypdf.generic.DictionaryObject({name(key): fonts})
    for commands in pages:
        page, stream = writer.add_blank_page(600, 800), pypdf.generic.DecodedStreamObject()
        stream.set_data(commands.encode())
        page[name("/Resources")] = fonts
        page.replace_contents(stream)
    writer.write(out := io.BytesIO())
    return out.getvalue()


def at(x, y, text):
    return f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET "


def ruled(*rows):
    cells = ((50 + 100 * x, 600 - 20 * y, text) for y, row in enumerate(rows) for x, text in enumerate(row))
    return "".join(f"{x} {y} 100 20 re S {at(x + 5, y + 6, text)}" for x, y, text in cells)


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        (
            [ruled(["Test", "Result"], ["Sodium", "139"]), ruled(["Potassium", "4.1"], ["Urea", "5"])],
            ["Note: Sodium: 139", "Note: Potassium: 4.1", "Note: Urea: 5"],
        ),
        (
            [at(50, 600, "Medications") + at(50, 585, "Ramipril") + at(320, 600, "Allergies") + at(320, 585, "Latex")],
            ["Medications: Ramipril", "Allergies: Latex"],
        ),
        ([at(50, 600, "25") + at(62, 600, "50 mg") + "50 603 m 61 603 l S"], ["Note: 50 mg"]),
        ([at(50, 600, "Cough") + "BT /F 60 Tf .7 .7 -.7 .7 50 560 Tm (DRAFT) Tj ET"], ["Note: Cough"]),
    ],
)
def test_a_pdf_reads_as_it_looks(pages, expected):
    assert read(drawn(*pages)) == expected


def zip_of(name):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr(name, "SECRET")
    return out.getvalue()


@pytest.mark.parametrize(
    ("raw", "complaint"),
    [
        pytest.param(pdf_of(scan=True), "page 2: this is a scan", id="scan"),
        pytest.param(pdf_of(password="SECRET"), "needs a password", id="password"),
        (b"%PDF-1.7\nSECRET", "not a readable PDF"),
        pytest.param(zip_of("xl/workbook.xml"), "not a readable Word document", id="workbook"),
        pytest.param(word_file('<w:altChunk r:id="SECRET"/>'), "embedded file", id="embedded"),
        (b"\xd0\xcf\x11\xe0SECRET", "old or password-protected"),
        (b"{\\rtf1 SECRET is cut o", "damaged or cut off"),
        pytest.param(b"<p>" + b"<font>" * 300 + b"SECRET</p>", "levels deep", id="deep"),
    ],
)
def test_a_file_that_cannot_be_read_whole_is_refused(raw, complaint, caplog):
    Path("a.docx").write_bytes(raw)
    with pytest.raises(ClinjudgeError) as error:
        read_notes([write_csv("n.csv", [{"note": "a.docx"}])], {})
    assert (
        "a.docx" in str(error.value) and complaint in str(error.value) and "SECRET" not in f"{error.value}{caplog.text}"
    )


@given(st.sampled_from(list(KINDS)), st.floats(0, 1), st.binary(max_size=8), st.booleans())
def test_a_damaged_file_gives_a_text_or_an_error_that_names_it(suffix, share, noise, is_cut):
    raw = (DOCUMENTS / f"visit.{suffix}").read_bytes()
    at = int(share * len(raw))
    try:
        assert isinstance(text_from_cell("note", raw[:at] + noise + raw[at:] * (not is_cut), "here", None), str)
    except ClinjudgeError as error:
        assert str(error).startswith("here")
