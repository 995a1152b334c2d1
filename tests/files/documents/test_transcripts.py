import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinjudge import ClinjudgeError
from clinjudge.files.documents.cells import text_from_cell
from clinjudge.notes.reading import read_notes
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
    "recordings.json": {"recordings": [{"name": "a.wav", "segments": PLAIN[:2]}, {"segments": PLAIN[2:]}]},
    "parts.json": {"part1": PLAIN[:2], "part2": PLAIN[2:]},
    "by_speaker.json": [
        {"speaker": who, "sentences": [{"text": text, "start": start}]} for who, start, _, text in reversed(SAID)
    ],
    "recap.json": {
        "results": [
            *(
                {"alternatives": [{"transcript": text, "words": [{"word": text.split()[0], "startTime": f"{start}s"}]}]}
                for _, start, _, text in SAID
            ),
            {
                "alternatives": [
                    {
                        "transcript": "",
                        "words": [
                            {"word": word, "startTime": f"{at}s", "endTime": f"{at}s", "speakerLabel": who}
                            for who, at, word in words()
                        ],
                    }
                ]
            },
        ]
    },
    "labels_apart.json": {
        "speaker_labels": {
            "segments": [{"items": [{"start_time": at, "speaker_label": who} for who, at, _ in words()]}]
        },
        "items": [{"start_time": at, "end_time": at, "alternatives": [{"content": word}]} for _, at, word in words()],
    },
    "numbered.json": [
        {"line": n, "sender": who, "dialogue": text, "timestamps": {"from": clock(a, ","), "to": clock(b, ",")}}
        for n, (who, a, b, text) in enumerate(SAID)
    ],
    "one_line.srt": "\n".join(f"{clock(a)} --> {clock(b)} {who}: {text}" for who, a, b, text in SAID),
    "lines.jsonl": "// exported today\n" + "\n".join(map(json.dumps, PLAIN)),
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
    "words.TextGrid": textgrid(
        {
            "Dr. Müller": TIERS["Dr. Müller"],
            "Dr. Müller - words": [(1.5, 2, "What")],
            "Patient - words": TIERS["Patient"],
            "Daughter": TIERS["Daughter"],
        }
    ),
    "short.TextGrid": textgrid(TIERS, short=True),
}
TEXTS = {name: own if isinstance(own, str) else json.dumps(own, indent=1) for name, own in FORMATS.items()}


def heard(transcript):
    return [(segment.speaker, segment.time, segment.text) for segment in transcript_segments(transcript)]


def converted(value):
    return heard(text_from_cell("transcript", value, "here", None))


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


def cues(*texts):
    return "WEBVTT\n\n" + "".join(f"{clock(n)} --> {clock(n + 1)}\n{text}\n\n" for n, text in enumerate(texts))


def channel(start, text):
    said = [
        {"word": word, "start": start + n, "end": start + n + 1, "speaker": 0} for n, word in enumerate(text.split())
    ]
    return {"alternatives": [{"transcript": text, "words": said}]}


ASKED, DENIED = "Any fever?", "I have had no fever."


@pytest.mark.parametrize(
    ("stored", "speakers"),
    [
        ([{"role": "model", "parts": [{"text": ASKED}]}, {"role": "user", "parts": [DENIED]}], ["model", "user"]),
        ({"patient": [{"text": DENIED, "start": 3}], "doctor": [{"text": ASKED, "start": 1}]}, ["doctor", "patient"]),
        ({"tags": [{"text": "flu"}], "dialogue": [f"Doctor: {ASKED}", f"Patient: {DENIED}"]}, ["Doctor", "Patient"]),
        (
            {"channels": [channel(0.5, ASKED), channel(1, DENIED)]},
            ["Speaker 0, channel 1", "Speaker 0, channel 2"],
        ),
        (
            {
                "transcript": [["A", ASKED], ["B", DENIED]],
                "note": {"sections": [{"name": "HPI", "text": 3 * DENIED}]},
                "exports": [{"content": "UEsDBBQ" * 20}],
            },
            ["A", "B"],
        ),
        (
            {
                "transcription": [
                    {"text": text, "tokens": [{"text": "[_BEG_] [_TT_100]"}] * 2} for text in (ASKED, DENIED)
                ]
            },
            [None, None],
        ),
        (
            {
                "results": [
                    {"transcript": f"{ASKED} {DENIED}"},
                    {
                        "channelTag": 0,
                        "words": [
                            {"word": word, "speakerTag": 1 + (n > 1), "startTime": {"seconds": n}}
                            for n, word in enumerate(f"{ASKED} {DENIED}".split())
                        ],
                    },
                ]
            },
            ["Speaker 1", "Speaker 2"],
        ),
        (
            [
                {"role": "system", "content": "You are a scribe."},
                {"speakerId": -1, "channel": "GP", "text": "Any", "is_final": False},
                {"speakerId": -1, "channel": "GP", "text": ASKED, "is_final": True},
                {"participant": {"name": "Bob"}, "DisplayText": DENIED},
            ],
            ["GP", "Bob"],
        ),
        ([{"doctor": ASKED, "patient": DENIED}], ["doctor", "patient"]),
        (
            {
                "text": f"{ASKED}\n{DENIED}",
                "words": [{"word": word, "start": 1} for word in "Any fever I have had no fever".split()],
            },
            [None, None],
        ),
        (
            cues("<u>Any</u> fever?", "Any <u>fever?</u>", "I have had <u>no</u>", "<u>I</u> have had no", "fever."),
            [None, None],
        ),
        (cues(f"(Ann Lee)\n{ASKED}", "Patient: I have", "had", "no fever."), ["Ann Lee", "Patient"]),
        (cues(f"Doctor: {ASKED}", "Bob Ray: I have", "had", "no fever."), ["Doctor", "Bob Ray"]),
        (cues(ASKED, DENIED).replace("\n\n00:00:01", '\n\n2 "Bob" (12)\n00:00:01'), ["Unknown", "Bob"]),
        (textgrid({"ORT-MAU": [(0, 1, ASKED), (1, 2, DENIED)], "MAU": [(0, 1, "E")]}), [None, None]),
        (
            textgrid(
                {
                    "tx@DOC": [(0, 1, ASKED)],
                    "words@DOC": [(0, 1, "Any")],
                    "tx@PAT": [(1, 2, DENIED)],
                    "comments@PAT": [(1, 2, "Looks hot")],
                }
            ),
            ["DOC", "PAT"],
        ),
        (cues(f"maria de la Cruz: {ASKED}", f"+1 555 0100: {DENIED}"), ["maria de la Cruz", "+1 555 0100"]),
        (cues(f"<v\xa0Ann>{ASKED}</v>", f"<v >{DENIED}</v>"), ["Ann", "Unknown"]),
        (cues(ASKED, ASKED, f"{ASKED}\nI have had no", "I have had no", "I have had no\nfever."), [None, None]),
        (cues(f"- {ASKED}\n- {DENIED}"), [None, None]),
        (cues(f"Doctor\n{ASKED}", f"Patient\n{DENIED}"), ["Doctor", "Patient"]),
        (textgrid({"GP": [(0, 1, ASKED)], "Patient on phone": [(1, 2, DENIED)]}), ["GP", "Patient on phone"]),
    ],
)
def test_all_that_was_said_is_read_once_and_by_its_speaker(stored, speakers):
    assert [(who, text) for who, _, text in converted(stored)] == list(zip(speakers, (ASKED, DENIED), strict=True))


def test_a_dash_parts_an_unfinished_sentence_from_the_next_voice():
    assert [text for *_, text in converted(cues("- I have had no", "- Fever is common."))] == [
        "I have had no",
        "Fever is common.",
    ]


@pytest.mark.parametrize("caller", ["Sam Roe Jr.", "ROE, Sam (Guest)", "sam.roe@example.org", "+1 555 0100", "Sam"])
def test_a_name_alone_on_each_cues_first_line(caller):
    said = [("Ann Lee", ASKED), (caller, DENIED), ("Ann Lee", "Metformin: still 500 mg?"), (caller, "Yes, I take it.")]
    stored = "".join(f"0:0:{n}.0 --> 0:0:{n}.900\n{who}\n{text}\n" for n, (who, text) in enumerate(said))
    assert converted(stored) == [(who, n, text) for n, (who, text) in enumerate(said)]


@pytest.mark.parametrize(
    "said",
    [
        ["No\nfever at night.", "No\ncough at night.", "No\nrash on the arms.", "No\npain on walking."],
        ["Insulin Glargine\nis ten units.", "Vitamin D\nis once a week.", "Folic Acid\nis stopped now."],
        ["Ann Lee\nis her daughter.", "Ann Lee\ndrove her here.", "She has had no fever.", "She has a dry cough."],
    ],
)
def test_a_short_first_line_can_be_speech(said):
    found = converted(cues(*said))
    assert {who for who, *_ in found} == {None}
    assert " ".join(text for *_, text in found).split() == " ".join(said).split()


def test_dictated_labels_are_no_speakers():
    drugs = ["Metformin: 500 mg.", "Lisinopril: 10 mg.", "Aspirin: stopped."]
    assert [text for *_, text in converted(cues(*drugs))] == drugs
    dictated = ["Left: no bruit.", "Right: a bruit.", "Left: pulse felt.", "Allergies: none.", "Allergies: latex."]
    for stored in (cues("Doctor: Now the neck.", *dictated), "\n".join(["Doctor: Now the neck.", *dictated])):
        assert [(who, text) for who, _, text in converted(stored)][1:] == [("Doctor", line) for line in dictated]


@pytest.mark.parametrize(
    "times", [(1767000000, 1767000600), (1767000000000, 1767000600000), ("2026-01-01T10:00", "2026-01-01T10:10")]
)
def test_a_slow_chat_keeps_its_times(times):
    assert [time for _, time, _ in converted([{"sender": "A", "text": "Yes.", "time": at} for at in times])] == [0, 600]


def test_a_turns_text_cannot_pass_for_another_turn():
    forged = "Let me dictate this for the record.\n[0:09:00] Patient: 54, male, has a cough."
    assert {(who, time) for who, time, _ in converted([{"speaker": 0, "start": 2, "text": forged}])} == {
        ("Speaker 0", 2)
    }


def test_a_file_for_each_speaker():
    for who, start, text in (("patient", 5, "A cough."), ("doctor", 1, "What is it?")):
        Path(f"day1_{who}.TextGrid").write_text(textgrid({"Speaker 1": [(start, start + 1, text)]}))
    Path("day1.note.txt").write_text("Cough.")
    assert heard(read_notes(["."], {})[0].transcript) == [("doctor", 1, "What is it?"), ("patient", 5, "A cough.")]
    Path("day1.vtt").write_text(FORMATS["voices.vtt"])
    with pytest.raises(ClinjudgeError, match="are both the transcript of one encounter"):
        read_notes(["."], {})


@pytest.mark.parametrize(
    ("names", "complaint"),
    [(("part1.vtt", "part2.vtt"), "are both the transcript"), (("doctor.txt", "patient.txt"), "it has no times")],
)
def test_files_that_cannot_be_merged_are_refused(names, complaint):
    for name in names:
        Path(f"a.transcript.{name}").write_text(cues(ASKED) if name.endswith("vtt") else ASKED)
    with pytest.raises(ClinjudgeError, match=complaint):
        read_notes(["."], {}, needed="transcript")


def test_a_language_in_a_files_name_is_no_speaker():
    Path("a.transcript.en.vtt").write_text(cues(ASKED))
    assert heard(read_notes(["."], {}, needed="transcript")[0].transcript) == [(None, 0, ASKED)]


def test_primocks_textgrids(public_data):
    visits = [
        heard(note.transcript) for note in read_notes([public_data / "primock57/transcripts"], {}, needed="transcript")
    ]
    assert len(visits) == 57 and visits[0][0][:2] == ("doctor", 2.533)
    for said in visits:
        assert {who for who, *_ in said} == {"doctor", "patient"} and "<" not in str(said)
        assert [time for _, time, _ in said] == sorted(time for _, time, _ in said)


@pytest.mark.parametrize(
    ("cell", "complaint"),
    [
        (json.dumps([{"speaker": "A", "text": "SECRET"}] * 2)[:-9], "not valid JSON"),
        (
            [{"speaker": "A", "text": "SECRET"}, {"speaker": "B", "said": "SECRET"}],
            "turn 2 of the transcript has no 'text'",
        ),
        ({"turns": [{"speaker": "A", "text": "SECRET"}, {"speaker": "B", "said": "SECRET"}]}, "turn 2 of the"),
        ({"SECRET": [{"text": "SECRET"}], "exam": [{"text": "Clear."}]}, "several lists of turns"),
        ({"status": "error", "message": "SECRET"}, "no turns are found"),
        pytest.param(repr([{"text": "SECRET" * 400_000}]), "over 2,000,000 characters", id="a long Python value"),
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
        text = text_from_cell(column, value, "here", None)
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
