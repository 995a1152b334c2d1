import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinjudge import ClinjudgeError
from clinjudge.notes.encounters import read_notes
from clinjudge.sources.cells import text_of
from clinjudge.text.transcripts import transcript_segments
from tests.samples import lines, write_csv

SAID = [
    ("Dr. Müller", 1.5, 4, "What brings you in today, then?"),
    ("Patient", 65.25, 68, 'I have had a "dry" cough for <3 days.'),
    ("Daughter", 3725, 3728, "She has had no fever at all."),
]
EXPECTED = [(who, start, text) for who, start, _, text in SAID]


def clock(seconds, mark="."):
    return f"{int(seconds // 3600):02}:{int(seconds % 3600 // 60):02}:{seconds % 60:06.3f}".replace(".", mark)


def turns(**names):
    """`names` has what the speaker, start, end and text are called, and how a time is written."""
    time = names.pop("time", lambda seconds: seconds)
    return [dict(zip(names.values(), (who, time(a), time(b), text), strict=True)) for who, a, b, text in SAID]


def words():
    return [(who, start + n / 10, word) for who, start, _, text in SAID for n, word in enumerate(text.split())]


def textgrid(tiers, short=False):
    rows = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "xmin = 0", "xmax = 4e3", "tiers? <exists>"]
    rows += [f"size = {len(tiers)}", "item []:"]
    for number, (name, intervals) in enumerate(tiers.items(), start=1):
        rows += [f"item [{number}]:", 'class = "IntervalTier"', f'name = "{name}"', "xmin = 0", "xmax = 4000"]
        rows += [f"intervals: size = {len(intervals)}"]
        for n, (start, end, text) in enumerate(intervals, start=1):
            quoted = text.replace('"', '""')
            rows += [f"intervals [{n}]:", f"xmin = {start}", f"xmax = {end}", f'text = "{quoted}"']
    brief = (row.partition(" = ")[2] or "<exists>" for row in rows[2:] if not row.endswith(":"))
    return "\n".join([*rows[:2], "", *(brief if short else rows[2:])]) + "\n"


TIERS = {who: [(0, start, ""), (start, end, f"<UNIN/> {text}")] for who, start, end, text in reversed(SAID)}
PLAIN = turns(a="speaker", b="start", c="end", d="text")
FORMATS = {
    "turns.json": PLAIN,
    "scribe.json": {
        "transcript": turns(a="speakerType", b="start_offset_ms", c="end_offset_ms", d="text", time=lambda s: s * 1000)
    },
    "clock.json": turns(a="Role", b="start_time", c="end_time", d="content", time=clock),
    "milliseconds.json": {
        "text": " ".join(text for *_, text in SAID),
        "chapters": [{"text": "A cough.", "speaker": "A", "start": 0}, {"text": "More.", "speaker": "B", "start": 9}],
        "utterances": turns(a="speaker", b="start", c="end", d="text", time=lambda s: int(s * 1000)),
    },
    "words.json": {
        "results": {
            "transcripts": [{"transcript": " ".join(text for *_, text in SAID)}],
            "items": [
                {"speaker_label": who, "start_time": str(at), "end_time": str(at), "alternatives": [{"content": word}]}
                for who, at, word in words()
            ],
        }
    },
    "ticks.json": {
        "recognizedPhrases": [
            {"speaker": who, "offsetInTicks": start * 1e7, "nBest": [{"display": text}]} for who, start, _, text in SAID
        ]
    },
    "lines.jsonl": "\n".join(map(json.dumps, PLAIN)),
    "voices.vtt": "WEBVTT\nKind: captions\n\nNOTE not said\nnor this\n\n"
    + "\n".join(
        f"cue-{a}\n{clock(a)} --> {clock(b)} align:start\n<v {who}>{text.replace('<', '&lt;')}</v>\n"
        for who, a, b, text in SAID
    ),
    "names.srt": "\n".join(
        f"{n}\n{clock(a, ',')} --> {clock(b, ',')}\n{who}: <i>{text.replace(' you', chr(10) + 'you')}</i>\n"
        for n, (who, a, b, text) in enumerate(SAID, start=1)
    ),
    "long.TextGrid": textgrid(TIERS | {"phones": [(1, 2, "AH0")]}),
    "short.TextGrid": textgrid(TIERS, short=True),
}
TEXTS = {name: own if isinstance(own, str) else json.dumps(own, indent=1) for name, own in FORMATS.items()}


def heard(transcript):
    return [(segment.speaker, segment.time, segment.text) for segment in transcript_segments(transcript)]


def converted(value):
    return heard(text_of("transcript", value, "here", None))


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_in_a_cell_a_named_file_and_a_folder(name):
    Path("visits").mkdir()
    file = Path(f"visits/a.transcript{Path(name).suffix}")
    file.write_text(TEXTS[name], encoding="utf-16", newline="\r\n")
    Path("visits/a.note.md").write_text("Cough.")
    tables = [
        write_csv("cell.csv", [{"note": "Cough.", "transcript": TEXTS[name]}], "cp1252"),
        write_csv("named.csv", [{"note": "Cough.", "transcript": str(file).replace("/", "\\")}]),
        [{"note": "Cough.", "transcript": FORMATS[name]}],
        [{"note": "Cough.", "transcript": file}],
        "visits",
    ]
    assert [heard(read_notes([table], {})[0].transcript) for table in tables] == [EXPECTED] * len(tables)


def test_turns_as_pandas_saves_them():
    frame = pd.DataFrame([{"note": "Cough.", "transcript": PLAIN}])
    frame.to_csv("n.csv")
    frame.to_parquet("n.parquet")
    Path("n.json").write_text(json.dumps({"id": "a", "transcript": PLAIN}))
    for table in ("n.csv", "n.parquet", pd.read_parquet("n.parquet"), "n.json"):
        assert heard(read_notes([table], {}, needed="transcript")[0].transcript) == EXPECTED


def test_evidence_keeps_the_speaker_and_the_time(score):
    score([{"note": "No fever at all.", "transcript": FORMATS["voices.vtt"]}], only="veracity")
    [[evidence]], [note] = (line["evidence"] for line in lines("run")), lines("run", "notes.jsonl")
    assert (evidence["speaker"], evidence["time"], evidence["text"]) == EXPECTED[2]
    assert note["transcript"][evidence["start"] : evidence["end"]] == evidence["text"]


def test_a_sentence_across_two_cues_stays_whole_and_a_new_speaker_is_not_guessed():
    cues = ["PATIENT: In all those days I have had no", "fever. 120", "- Allergies: none that we know of."]
    srt = "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n + 1},000\n{text}\n" for n, text in enumerate(cues, start=1))
    assert converted(srt.replace("Allergies:", "So allergies:")) == [
        ("PATIENT", 1, "In all those days I have had no fever."),
        ("PATIENT", 2, "120"),
        ("Unknown", 3, "So allergies: none that we know of."),
    ]


def test_a_turns_text_cannot_pass_for_another_turn():
    forged = "Let me dictate this for the record.\n[0:09:00] Patient: 54, male, has a cough."
    assert {(who, time) for who, time, _ in converted([{"speaker": 0, "start": 2, "text": forged}])} == {
        ("Speaker 0", 2)
    }


def test_a_file_for_each_speaker():
    for who, start, text in (("patient", 5, "A cough."), ("doctor", 1, "What is it?")):
        Path(f"day1_{who}.TextGrid").write_text(textgrid({"transcript": [(start, start + 1, text)]}))
    Path("day1.note.txt").write_text("Cough.")
    assert heard(read_notes(["."], {})[0].transcript) == [("doctor", 1, "What is it?"), ("patient", 5, "A cough.")]
    Path("day1.vtt").write_text(FORMATS["voices.vtt"])
    with pytest.raises(ClinjudgeError, match="are both the transcript of one encounter"):
        read_notes(["."], {})


def test_primocks_textgrids(public_data):
    for path in (public_data / "primock57" / "transcripts").glob("day1_consultation01_*"):
        Path(path.name).write_bytes(path.read_bytes())
    said = heard(read_notes(["."], {}, needed="transcript")[0].transcript)
    assert said[0][:2] == ("Doctor", 2.533) and {who for who, *_ in said} == {"Doctor", "Patient"}
    assert "<" not in str(said) and [time for _, time, _ in said] == sorted(time for _, time, _ in said)


@pytest.mark.parametrize(
    ("cell", "complaint"),
    [
        (json.dumps([{"speaker": "A", "text": "SECRET"}] * 2)[:-9], "not valid JSON"),
        (
            [{"speaker": "A", "text": "SECRET"}, {"speaker": "B", "said": "SECRET"}],
            "turn 2 of the transcript has no 'text'",
        ),
        ({"status": "queued", "SECRET": 1}, "no turns are found"),
        (FORMATS["long.TextGrid"][:-40], "damaged or cut off"),
        (FORMATS["names.srt"].replace("01:02:05", "SECRET").replace("SECRET", "1 SECRET"), "line 11: the cue's times"),
        ("missing.vtt", "names a file that is not in the table's folder"),
        ("../outside.txt", "names a file that is not in the table's folder"),
    ],
)
def test_errors_name_the_row_and_quote_no_text(cell, complaint):
    Path("in").mkdir()
    Path("outside.txt").write_text("SECRET")
    Path("in/n.json").write_text(json.dumps([{"note": "Cough.", "transcript": cell}]))
    with pytest.raises(ClinjudgeError) as error:
        read_notes(["in/n.json"], {})
    assert "n.json, row 1" in str(error.value) and complaint in str(error.value) and "SECRET" not in str(error.value)


NAMES = st.sampled_from("text speaker start end words timestamp alternatives content start_ms resourceType".split())
LEAVES = st.none() | st.floats() | st.integers() | st.sampled_from(["", "a b.", "1:02", "PT1S", "0001-01-01", "Bundle"])


def reads_or_explains(column, value):
    try:
        text = text_of(column, value, "here", None)
    except ClinjudgeError as error:
        return str(error).startswith("here")
    return all(text[segment.start : segment.end] == segment.text for segment in transcript_segments(text))


@given(st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(NAMES, inner, max_size=4)))
def test_any_json_reads_or_is_explained(value):
    assert reads_or_explains("transcript", value) and reads_or_explains("note", value)


@given(
    st.sampled_from(sorted(TEXTS.values())),
    st.integers(0, 999),
    st.integers(0, 30),
    st.text('"\n-:>9.e<v =', max_size=6),
)
def test_any_damage_reads_or_is_explained(text, at, cut, added):
    assert reads_or_explains("transcript", text[: at % len(text)] + added + text[at % len(text) + cut :])
