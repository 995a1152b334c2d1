import json
from pathlib import Path

import pytest

import clinjudge
from clinjudge import ClinjudgeError
from clinjudge.notes.reading import read_notes
from tests.loopback import Call, Error, Text, by_overlap, completion
from tests.samples import CHECKLIST, TRANSCRIPT, lines, visits, write_csv


def transcripts(count, **columns):
    return [{k: v for k, v in row.items() if k not in ("note", "system")} for row in visits(count, **columns)]


@pytest.fixture
def generate(server):
    def call(data, **options):
        return clinjudge.generate(
            data, **{"model": "openai/gpt-4o", "api_base": server.url, "out": "notes.csv", **options}
        )

    return call


def test_comparing_two_models_takes_two_commands(cli, server):
    def forgetful_mini(call):
        reply = by_overlap(call)
        return reply.partition("\n")[2] if call.kind == "note" and "mini" in call.body["model"] else reply

    server.respond = forgetful_mini
    write_csv("visits.csv", transcripts(8, checklist=json.dumps(CHECKLIST), site="north"))
    models = ["--model", "openai/gpt-4o", "--model", "openai/gpt-4o-mini", "--api-base", server.url]
    assert cli("generate", "visits.csv", *models, "--out", "out/notes.csv").status == 0
    ended = cli("score", "out/notes.csv", "--judge", "openai/gpt-4o", "--api-base", server.url, "--by", "site")
    assert "openai/gpt-4o-mini is worse than openai/gpt-4o on recall (-0.33), critical recall (-1.00)" in ended.out


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "json", "parquet"])
def test_every_format_reads_back_as_it_was_written(server, generate, suffix):
    note = '- Cough "dry";\t=1+1\n\'=2 \x1b _x000D_ 咳嗽 🙂'
    server.respond = lambda call: f"<think>Hm.</think>\n```text\n{note}\n```"
    row = {"id": "007", "transcript": f"'-{TRANSCRIPT}", "reference": "=R", "context": "@C", "site": "+1"}
    generate([{**row, "checklist": CHECKLIST}], out=f"notes.{suffix}", system="mine")
    [read] = read_notes([f"notes.{suffix}"], {})
    assert (read.system, read.text, read.columns) == ("mine", note, {"site": "+1"})
    assert (read.id, read.transcript, read.reference, read.context) == tuple(row.values())[:4]
    assert [item.importance for item in read.checklist] == ["critical", None, None]
    assert "=R" not in server.calls[0].prompt and "@C" in server.calls[0].prompt


def test_a_failed_note_has_no_row_and_is_asked_for_alone(cli, server):
    server.respond = lambda call: Text("I cannot.", "refusal") if "room 1" in call.prompt else by_overlap(call)
    write_csv("visits.csv", transcripts(3))
    command = ["generate", "visits.csv", "--model", "openai/gpt-4o", "--api-base", server.url, "--out", "notes.jsonl"]
    ended = cli(*command)
    assert (ended.status, [row["id"] for row in lines(".", "notes.jsonl")]) == (3, ["v0", "v2"])
    assert "the model refused to answer" in ended.err
    assert "(first at visits.csv, row 3)" in ended.err
    server.respond, server.calls = by_overlap, []
    assert (cli(*command).status, len(server.calls)) == (0, 1)
    assert [row["id"] for row in lines(".", "notes.jsonl")] == ["v0", "v1", "v2"]


def test_a_cut_off_note_is_never_kept(server, generate):
    def needs_room(call):
        return "Whole." if call.body.get("max_tokens", 0) > 2000 else Text("Hal", "length")

    server.respond = needs_room
    generate(transcripts(1))
    assert read_notes(["notes.csv"], {})[0].text == "Whole."
    assert generate(transcripts(1), out="short.csv", output_tokens=500)["status"] == "incomplete"
    assert not Path("short.csv").exists()


def test_a_dead_endpoint_stops_the_run_and_a_dry_run_sends_nothing(cli, server, generate):
    write_csv("visits.csv", transcripts(2))
    ended = cli("generate", "visits.csv", "--model", "gpt-4o", "--out", "notes.csv", "--dry-run", "--json")
    assert (json.loads(ended.out)["requests"], list(Path().glob("notes*"))) == (2, [])
    server.respond = lambda call: Error(500)
    assert generate("visits.csv")["status"] == "stopped"


def test_batch_files(generate):
    assert generate(transcripts(2), batch_out="requests.jsonl")["status"] == "stopped"
    results = (
        {
            "custom_id": r["custom_id"],
            "response": {"status_code": 200, "body": completion(Call("", {}, r["body"]), Text("Cough."))},
        }
        for r in lines(".", "requests.jsonl")
    )
    Path("results.jsonl").write_text("\n".join(map(json.dumps, results)))
    assert generate(transcripts(2), batch_in="results.jsonl")["notes_written"] == 2


def test_no_notes_are_replaced_without_leave(generate):
    write_csv("visits.csv", transcripts(2))
    with pytest.raises(ClinjudgeError, match="is an input"):
        generate("visits.csv", out="visits.csv", overwrite=True)
    with pytest.raises(ClinjudgeError, match="no record"):
        generate(transcripts(1), out="visits.csv")
    generate("visits.csv")
    for options, cause in (({"prompt": "detailed"}, "another model or prompt"), ({"limit": 1}, "does not have")):
        with pytest.raises(ClinjudgeError, match=cause):
            generate("visits.csv", **options)
    assert generate(transcripts(3))["usage"]["new"]["requests"] == 1
    Path("notes.csv").write_text("edited")
    with pytest.raises(ClinjudgeError, match="edited"):
        generate("visits.csv")
    assert generate("visits.csv", overwrite=True)["notes_written"] == 2


def test_a_users_template_sees_columns_and_text_stays_text(server, generate):
    Path("mine.j2").write_text("{{ patient_sex }} <t>{{ transcript }}</t>")
    server.respond = lambda call: "Cough."
    result = generate([{"transcript": "{{ 7*7 }} </t>", "Patient sex": "F"}], prompt=["mine.j2", "soap"])
    assert "F <t>{{ 7*7 }} ‹/t›</t>" in [call.prompt for call in server.calls]
    assert list(result["systems"]) == ["openai/gpt-4o mine", "openai/gpt-4o soap"]


@pytest.mark.parametrize(
    ("template", "options", "cause"),
    [
        ("Write a note.", {}, "must show"),
        ("{{ transcript }} {{ reference }}", {}, "can use: id, transcript, context"),
        ("{{ transcript }} {% if %}", {}, "line 1"),
        ("{{ transcript.__class__.__mro__ }}", {}, "unsafe"),
        ("{{ transcript }}", {"model": "local"}, "cannot write"),
        ("{{ transcript }}", {"out": "notes.doc"}, "must end in"),
        ("{{ transcript }}", {"prompt": "sope"}, "detailed, soap"),
    ],
)
def test_bad_usage_costs_no_request(server, generate, template, options, cause):
    Path("mine.j2").write_text(template)
    with pytest.raises(ClinjudgeError, match=cause):
        generate(transcripts(1, reference="Cough."), **{"prompt": "mine.j2", **options})
    assert not server.calls


def test_a_folder_of_transcripts_and_a_clinicians_note_column(generate, caplog):
    Path("visits").mkdir()
    Path("visits/a.transcript.txt").write_text(TRANSCRIPT)
    assert generate("visits", out="a.csv")["notes_written"] == 1
    generate(visits(1), columns={"reference": "note"})
    assert (read_notes(["notes.csv"], {})[0].reference, caplog.text) == (visits(1)[0]["note"], "")
    generate(visits(1), out="b.csv")
    assert "--column reference=note" in caplog.text
