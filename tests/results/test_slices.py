import pytest

import clinjudge
from clinjudge import ClinjudgeError
from tests.samples import figures, visit, visits


def test_a_slice_scores_as_its_notes_alone_would(score):
    wards = ["Ward 10", "ward  10 ", "Ward 9", "", "Ward 9"]
    rows = [{**row, "Hospital ward": ward} for row, ward in zip(visits(5), wards, strict=True)]
    rows[2]["note"] += " A rash."
    run = score(rows, only="veracity", by="hospital_ward")
    assert run.slices[["value", "notes_total"]].values.tolist() == [["Ward 9", 2], ["Ward 10", 2], ["(blank)", 1]]
    alone = figures(score(rows[2::2], only="veracity", out="alone"))
    assert run.to_dict()["slices"]["Hospital ward"]["Ward 9"]["s"]["veracity"] == {**alone, "sections": {}}


def test_a_finished_run_can_be_sliced_and_its_results_stay(score):
    rows = visits(3, site="north")
    sliced, plain = score(rows, by="site", seed=4, out="sliced"), score(rows, seed=4)
    before = (plain.folder / "summary.json").read_bytes()
    assert clinjudge.write_report(plain, by=["site"])["slices"] == sliced.to_dict()["slices"]
    assert (plain.folder / "summary.json").read_bytes() == before
    assert "By site" in (plain.folder / "report.html").read_text()


def test_a_column_that_cannot_slice_is_refused_before_any_call(server, score):
    with pytest.raises(ClinjudgeError, match="Choose from: site"):
        score([visit(site="x")], by="sight")
    with pytest.raises(ClinjudgeError, match="over 200 different values"):
        score([visit(str(n), mrn=str(n)) for n in range(201)], by="mrn")
    assert not server.calls
