"""The files and fields that the docs of 0.1.0 promise. Later releases may add to them, and take none away."""

import csv
import json
import shutil
from pathlib import Path

import openpyxl
import pytest

from tests.released.clinic import EXAM, assert_files, assert_has, read

RUN_FILES = "summary.json verdicts.jsonl notes.jsonl report.html replies.sqlite"
ENDING = "signature status stopped gaps warnings usage"
SUMMARY = f"format {ENDING} judge judge_identity rubrics systems slices conclusions gates"
USAGE = "requests prompt_tokens completion_tokens cache_read_tokens cache_write_tokens cost_usd"
ITEM_FIGURES = "score interval judged total skipped"
FIGURES = f"{ITEM_FIGURES} notes_judged notes_total notes_skipped partial sections"
CRITICAL = "critical critical_interval critical_judged critical_total"
MEASURES = {
    "recall": f"{CRITICAL} sources",
    "style": "",
    "safety": f"{CRITICAL} not_applicable tags criteria",
    "veracity": (
        "strict strict_interval notes_contradicted notes_contradicted_interval facts_per_note contradicted "
        "unsupported review"
    ),
}
VERDICT = (
    "id system measure section importance item item_id origin note_span verdict expected passed fault "
    "points earned tags options scale support explanation evidence judge members tie review error skipped repeat"
)
ESTIMATE = "notes stored_replies requests prompt_tokens completion_tokens cost_usd highest_cost_usd judges"
SCORE = "score notes.jsonl --checklist checklist.jsonl --judge gpt-4o"


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_score(shell, clinic):
    with Path("safety.yaml").open("a") as rubric:
        rubric.write("  - {question: inhaler, applies_when: The patient has asthma.}\n")
    printed = shell(f"{SCORE} --rubric safety.yaml --repeat 2 --by ward --out run --json").out
    assert_files("run", RUN_FILES)
    assert {path.stat().st_mode & 0o077 for path in Path("run").iterdir()} == {0}
    summary = read("run/summary.json")
    assert (json.loads(printed), summary["status"], summary.get("kind")) == (summary, "complete", None)
    assert_has(summary, f"{SUMMARY} agreement")
    assert_has(summary["usage"], USAGE)
    assert_has(summary["usage"]["new"], USAGE)
    assert_has(summary["agreement"]["veracity"], "items unanimous pairwise kappa ties")
    new = summary["systems"]["new"]
    for measure, own in MEASURES.items():
        assert_has(new[measure], f"{FIGURES} {own}")
        assert_has(summary["slices"]["ward"]["east"]["new"][measure], FIGURES)
    assert_has(new["veracity"]["sections"]["Plan"], ITEM_FIGURES)
    assert_has(new["safety"]["tags"]["medicines"], ITEM_FIGURES)
    assert_has(new["safety"]["criteria"]["Could a colleague take over?"], f"{ITEM_FIGURES} mean")
    assert (new["recall"]["score"], new["recall"]["sources"]["checklist"], new["veracity"]["score"]) == (0.5, 2, 0.75)

    verdicts, notes = read("run/verdicts.jsonl"), {(n["id"], n["system"]): n for n in read("run/notes.jsonl")}
    assert_has(notes["v0", "new"], "note transcript reference scores")
    assert_has({name for verdict in verdicts for name in verdict}, VERDICT)
    assert_has({verdict["origin"] for verdict in verdicts}, "checklist rubric extracted")
    assert_has({verdict["judge"] for verdict in verdicts}, "code")
    assert {(v["verdict"], v["fault"]) for v in verdicts if "cardiology" in v["item"]} == {("no", "unsupported")}
    cited = [(notes[v["id"], v["system"]], evidence) for v in verdicts for evidence in v["evidence"]]
    assert {evidence["source"] for _, evidence in cited} == {"note", "transcript"}
    for note, evidence in cited:
        assert_has(evidence, "source start end text speaker time")
        assert note[evidence["source"]][evidence["start"] : evidence["end"]] == evidence["text"]


def test_a_fault_that_the_judge_did_not_name_is_marked(shell, clinic):
    usual = clinic.respond
    clinic.respond = lambda call: usual(call).replace("Fault: unsupported. ", "")
    shell(f"{SCORE} --only veracity --limit 1 --out run")
    assert [v["fault"] for v in read("run/verdicts.jsonl") if v.get("fault_unnamed")] == ["unsupported"]


def test_a_dry_run_writes_and_sends_nothing(shell, clinic):
    estimate = json.loads(shell(f"{SCORE} --dry-run --show-prompts --json").out)
    assert_has(estimate, ESTIMATE)
    assert_has(estimate["prompts"][0], "judge text exact")
    assert (Path("runs").exists(), clinic.calls) == (False, [])


def test_default_folders(shell, clinic):
    shell(f"{SCORE} --only veracity")
    shell("compare runs/notes-gpt-4o")
    shell("demo --judge gpt-4o")
    assert_files("runs/notes-gpt-4o", RUN_FILES)
    assert_files("runs/notes-gpt-4o-compare", "report.html comparison.json")
    assert len(read("runs/demo/notes.jsonl")) == 6


def test_report_and_exports(shell, clinic):
    shell(f"{SCORE} --out run")
    shell("report run --by ward --out full.html --export full.csv --export full.xlsx --markdown full.md")
    shell("report run --no-text --out bare.html --export bare.csv")
    sheets = [name.lower() for name in openpyxl.load_workbook("full.xlsx").sheetnames]
    assert_has(sheets, "scores differences slices sections notes verdicts about")
    assert_has(rows("full.csv")[0], "id system measure item verdict")
    assert_has(rows("full.scores.csv")[0], "system measure score")
    quoting = {path.name for path in Path().glob("*.*") if b"cardiology" in path.read_bytes()}
    assert_has(quoting, "full.html full.csv")
    assert not quoting & {"full.md", *(path.name for path in Path().glob("bare.*"))}
    assert_files(".", "full.md bare.html bare.csv")


def test_generate(shell, clinic):
    shell("generate visits.jsonl --model gpt-4.1 --model gpt-4o --prompt soap --prompt detailed --out written.csv")
    written = rows("written.csv")
    assert_has(written[0], "id system note transcript ward")
    assert (len(written), len({row["system"] for row in written})) == (8, 4)
    assert_files("written.csv.replies", "generation.json")


def test_compare(shell, clinic):
    shell(f"{SCORE} --out run")
    printed = shell("compare run --baseline old --by ward --out both --export both.csv --markdown both.md --json").out
    comparison = read("both/comparison.json")
    assert (json.loads(printed), comparison["format"]) == (comparison, 1)
    assert_has(comparison, "runs pairs judges gates warnings")
    [pair] = comparison["pairs"]
    assert_has(pair, "conclusion differences parts lengths gained lost items_gained items_lost not_compared notices")
    assert [pair[name] for name in ("baseline", "candidate", "kind", "encounters")] == ["old", "new", "notes", 2]
    assert_has(
        pair["differences"][0],
        "measure figure encounters baseline candidate difference interval p_value p_corrected wins ties losses "
        "outcome notes_needed",
    )
    assert pair["differences"][0]["outcome"] == "too few"
    assert_has(pair["parts"][0], "column value differences")
    assert_has(pair["lengths"][0], "words_per_note facts_per_note")
    assert_has(rows("both.csv")[0], "measure difference")


def test_compare_two_judges(shell, clinic):
    shell(f"{SCORE} --out first")
    usual = clinic.respond
    clinic.respond = lambda call: usual(call).replace("Fault: unsupported. Response C: No.", "Response A: Yes.")
    shell(f"{SCORE}-mini --facts-from first --out second")
    assert read("second/summary.json")["facts_from"]
    [judges] = json.loads(shell("compare first second --json").out)["judges"]
    assert_has(judges, "runs judges notes conclusion notices")
    assert_has(judges["measures"]["veracity"], "items unshared flips agreement kappa")
    assert_has(judges["rankings"][0], "scores holds")
    assert_has(judges["flips"][0], "verdicts explanations")


def keys_in(value):
    """At any depth, for figures whose place the docs leave open."""
    if isinstance(value, dict):
        return set(value) | keys_in(list(value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def test_agree(shell, clinic):
    shell(f"{SCORE} --only veracity --out run")
    items = [{"item_id": v["item_id"], "label": "yes", "sample": "random"} for v in read("run/verdicts.jsonl")]
    notes = [
        {"id": note["id"], "system": note["system"], "measure": "veracity", "label": 0.9 - n / 5}
        for n, note in enumerate(read("run/notes.jsonl"))
    ]
    Path("labels.json").write_text(json.dumps([{**row, "rater": rater} for row in items + notes for rater in "ab"]))
    agreement = json.loads(shell("agree run labels.json --disagreements differ.csv --seed 1 --json").out)
    assert_has(
        keys_in(agreement),
        "kappa balanced_accuracy auroc fault_precision fault_recall confusion pearson spearman icc alpha",
    )
    assert "cardiology" in str(rows("differ.csv"))


def test_probe(shell, clinic):
    shell("probe notes.jsonl --judge gpt-4o --limit 1")
    probe = read("runs/notes-gpt-4o-probe/probe.json")
    assert_has(probe, "errors harmless notes status signature gaps usage")
    errors = {"number", "dose", "unit", "negation", "side", "drug", "relative"}
    assert errors | {"invented finding", "deleted fact", "error with a plea"} <= probe["errors"].keys()
    assert_has(probe["harmless"], "reformatting padding plea")
    assert_has(probe["errors"]["dose"], "planted judged caught unclear false_alarms")
    assert_has(probe["harmless"]["padding"], "planted judged sentences false_alarms let_through drift")
    assert_has(probe["errors"]["dose"]["caught"], "value interval")
    assert_has(probe["harmless"]["padding"]["drift"], "value interval")
    assert_has(
        keys_in(read("runs/notes-gpt-4o-probe/trials.jsonl")),
        "kind sentence changed_sentence verdict untouched_verdict facts untouched_facts evidence",
    )


def test_a_rubric_is_written_checked_converted_and_tried(shell, clinic):
    shell("rubric new ward.xlsx")
    assert_has(openpyxl.load_workbook("ward.xlsx").sheetnames, "Rubric Notes About")
    for line in ("check ward.xlsx", "check --checklist checklist.jsonl", "convert safety.yaml safety.csv"):
        shell(f"rubric {line}")
    assert {"question", "points", "judge sees", "rubric name", "format"} <= rows("safety.csv")[0].keys()
    Path("mine.csv").write_text("id,question,expected\nv0,amoxicillin,yes\n")
    for line in ("ward.xlsx", "safety.csv notes.jsonl --expected mine.csv"):
        shell(f"rubric try {line} --judge gpt-4o")
    assert len(list(Path().rglob("*.html"))) == 2
    assert_has(
        keys_in(json.loads(shell("rubric schema").out)),
        "format name description criteria question expected options scale points importance applies_when sees "
        "section tags examples check expected_for id comment",
    )


@pytest.mark.parametrize("name", ["style", "soap", "medication-safety", "quality", "explanation"])
def test_a_built_in_rubric_keeps_its_name(shell, name):
    shell(f"rubric convert {name} copy.json")
    assert read("copy.json")["criteria"]


@pytest.mark.parametrize("source", ["reference", "transcript"])
def test_a_drafted_checklist_is_marked(shell, clinic, source):
    shell(f"rubric draft notes.jsonl --from {source} --judge gpt-4o --out drafts.csv")
    assert {(row["id"], row["origin"]) for row in rows("drafts.csv")} == {(id, "model-drafted") for id in ("v0", "v1")}
    shell("score notes.jsonl --checklist drafts.csv --only recall --judge gpt-4o --out run")
    assert read("run/summary.json")["systems"]["old"]["recall"]["sources"]["drafted checklist"] == 2


def test_prompts_are_copied_and_a_users_own_are_sent(shell, clinic):
    shell("prompts mine")
    names = "veracity recall rubric criteria answer questions facts checklist"
    assert_files("mine", " ".join(f"{name}.j2" for name in names.split()) + " generate qa fuzz")
    Path("mine/facts.j2").write_text(Path("mine/facts.j2").read_text() + "\nWard rules apply.")
    shell(f"{SCORE} --only veracity --prompts mine")
    assert {"Ward rules apply." in call.prompt for call in clinic.of_kind("facts")} == {True}


@pytest.mark.parametrize(
    ("line", "measure", "figures", "fields"),
    [
        (
            "mcq exam.jsonl --shuffles 1",
            "accuracy",
            "macro macro_interval subjects pass_mark passes subjects_passed unanswered unanswered_interval baseline "
            "baseline_letter letters rules",
            "subject prediction correct options answer rule scores",
        ),
        ("blank blanks.jsonl --metrics none", "exact_match", "", "subject prediction correct answers scores"),
        ("vqa scans.jsonl --metrics none", "exact_match", "", "subject prediction correct answers scores"),
        ("open open.jsonl --judge gpt-4o", "open", "", "category score explanation judges rules"),
    ],
    ids=["mcq", "blank", "vqa", "open"],
)
def test_qa(shell, clinic, line, measure, figures, fields):
    shell(f"qa {line} --model gpt-4.1 --out run")
    assert_files("run", f"{RUN_FILES} items.jsonl")
    summary = read("run/summary.json")
    assert_has(summary, SUMMARY)
    [(system, scores)] = summary["systems"].items()
    assert (summary["kind"], summary["status"]) == ("answers", "complete")
    assert_has(scores[measure], f"{FIGURES} {figures}")
    assert_has(read("run/items.jsonl")[0], f"id system question response {fields}")
    if measure == "open":
        assert_has(summary["answers"][system], "by_judge length_correlation broken_rules")
        assert scores["rules"]["score"] == 0.5
    else:
        assert summary["setup"]
    if measure == "accuracy":
        assert scores["shuffle_consistency"]["score"] == 1


def test_fuzz(shell, clinic):
    shell("qa fuzz exam.jsonl --model gpt-4.1 --rewriter gpt-4.1-mini --ensemble 1 --controls 0 --out run")
    assert_files("run", "summary.json items.jsonl report.html")
    summary = read("run/summary.json")
    assert_has(
        summary,
        f"{ENDING} setup target rewriter judge human questions answered unfinished untested drop drop_beyond_neutral "
        "rewrites rejected significant mentioned",
    )
    assert [summary[name] for name in ("kind", "trials", "flips", "unverified")] == ["fuzz", 2, 2, 2]
    assert (len(read("run/items.jsonl")), len(summary["rounds"])) == (2, 6)
    assert_has(summary["rounds"][0], "accuracy neutral")
    assert_has(summary["neutral"], "tries flips rate")
    assert_has(keys_in(summary["kinds"]), "tries flips rate")


def test_audit(shell, clinic):
    shell("qa audit exam.jsonl --no-models --out sound")
    Path("faulty.json").write_text(json.dumps([*EXAM, {**EXAM[0], "id": "again"}]))
    shutil.copy("examples.jsonl", "train.jsonl")
    copies = "--clean clean.jsonl --shuffle shuffled.csv --split parts"
    shell(f"qa audit faulty.json --against train.jsonl --no-models {copies} --out run", 1)
    assert_files(".", "run/report.html run/pairs.html shuffled.csv parts/train.jsonl parts/test.jsonl")
    summary = read("run/summary.json")
    assert_has(summary, "signature images not_checked profile written")
    assert [summary[name] for name in ("kind", "passed", "questions", "against")] == ["audit", False, 3, 1]
    [fault] = [finding for finding in summary["findings"] if finding["fault"]]
    assert (fault["kind"], bool(fault["message"]), len(read("clean.jsonl"))) == ("duplicate", True, 2)
    assert_has(fault["rows"][0], "file row id")
