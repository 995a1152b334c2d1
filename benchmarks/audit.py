"""How well `qa audit` finds what is planted: shifts of a key, copies of images, and near-duplicates among many.

python -m benchmarks.audit DATA shifts|images|scale [--with-models]
"""

import argparse
import io
import json
import random
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageOps

import clinjudge
from benchmarks.load import measure
from clinjudge.qa.questions.gathering import read_questions
from clinjudge.qa.questions.key_check import clue_in, find_shifts

SOUND_SUBJECTS = (
    "biomedical_engineer",
    "clinical_laboratory_scientist",
    "clinical_psychologist",
    "occupational_therapist",
)


def shifts(data, scratch, generator, with_models):
    found, tried = Counter(), Counter()
    for subject in SOUND_SUBJECTS:
        problems = read_questions("mcq", [data / "medexqa" / "test" / f"{subject}_test.tsv"], {})
        clued = [(problem, clue_in(problem)) for problem in problems]
        for length in (0, 30, 60, 100):
            for _ in range(250):
                rows = generator.sample(clued, len(clued))
                start, offset = generator.randrange(len(rows) - length + 1), generator.choice((1, -1, 2, -2))
                keys = [
                    rows[(at - offset * (start <= at < start + length)) % len(rows)][0].key for at in range(len(rows))
                ]
                planted = [replace(problem, key=key) for (problem, _), key in zip(rows, keys, strict=True)]
                seen = list(find_shifts(planted, [clue for _, clue in rows]))
                tried[length] += 1
                found[length] += any(shift.offset == offset or not length for shift in seen)
                for shift in seen:
                    true_keys = {problem.id: problem.key for problem in problems}
                    pairs = [
                        (k, true_keys[p.id]) for p, k in zip(shift.problems, shift.keys, strict=True) if k is not None
                    ]
                    found["wrong"] += sum(key != true for key, true in pairs)
                    tried["wrong"] += len(pairs)
    for length in (0, 30, 60, 100):
        print(f"{length} rows shifted: a shift is found in {found[length]} of {tried[length]} files")
    print(f"Realigned keys that are wrong: {found['wrong']} of {tried['wrong']}")


def recompressed(image, generator):
    image.save(saved := io.BytesIO(), "JPEG", quality=generator.randint(15, 60))
    return Image.open(saved)


def resized(image, generator):
    scale = generator.uniform(0.25, 0.75)
    return image.resize((round(image.width * scale), round(image.height * scale)))


def cropped(image, generator, least=0.8, most=0.95):
    width, height = (round(side * generator.uniform(least, most)) for side in image.size)
    left, top = generator.randint(0, image.width - width), generator.randint(0, image.height - height)
    return image.crop((left, top, left + width, top + height))


ALTERATIONS = {
    "resized": resized,
    "recompressed": recompressed,
    "cropped to 80-95%": cropped,
    "cropped to 60-80%": lambda image, generator: cropped(image, generator, 0.6, 0.8),
    "all three": lambda image, generator: recompressed(resized(cropped(image, generator), generator), generator),
    "mirrored": lambda image, generator: ImageOps.mirror(image),
    "turned by 3-10 degrees": lambda image, generator: image.rotate(generator.uniform(3, 10)),
}


def images(data, scratch, generator, with_models):
    files = sorted((data / "vqa-rad" / "images").iterdir())
    generator.shuffle(files)
    training, unrelated, sources = files[:55], files[55:], {}
    for kind, alter in ALTERATIONS.items():
        for source in generator.sample(training, 20):
            alter(Image.open(source).convert("RGB"), generator).save(copy := scratch / f"{len(sources)}.png")
            sources[str(copy)] = kind, str(source)

    def rows(paths):
        return [{"id": str(path), "question": f"{path}?", "answer": "x", "image": str(path)} for path in paths]

    summary = clinjudge.audit(rows([*sources, *unrelated]), against=rows(training), out=scratch / "audit")
    flagged = [
        row for f in summary["findings"] if (f["kind"], f.get("by")) == ("leak", "image copy") for row in f["rows"]
    ]
    right = [row for row in flagged if sources.get(row["id"], "  ")[1] == row["match"]["id"]]
    for kind in ALTERATIONS:
        own = [row["distance"] for row in right if sources[row["id"]][0] == kind]
        print(f"{kind}: {len(own)} of 20 found, at distances up to {max(own, default=0)}")
    print(
        f"Precision {len(right)}/{len(flagged)}, recall {len(right)}/{len(sources)}, beside {len(unrelated)} unrelated"
    )


def reworded(words, generator):
    at = generator.randrange(len(words))
    return generator.choice(
        [
            [*words[:at], words[at][:-1], *words[at + 1 :]],
            [*words[:at], *words[at + 1 :]],
            [*words[:at], "also", *words[at:]],
        ]
    )


def scale(data, scratch, generator, with_models):
    real = [json.loads(line) for line in (data / "medmcqa" / "medagentsbench_subset.jsonl").open(encoding="utf-8")]
    stems, runs = [words for row in real if len(words := row["question"].split()) > 6], []
    for count in (100_000,) if with_models else (25_000, 100_000):
        planted = count // 100
        asked = [
            [w for _ in range(4) for w in generator.sample(generator.choice(stems), 4)] for _ in range(count - planted)
        ]
        keyed = [generator.choice(real) for _ in asked]
        pairs = [
            *zip(asked, keyed, strict=True),
            *((reworded(asked[at], generator), keyed[at]) for at in range(planted)),
        ]
        lines = (
            json.dumps({"question": " ".join(q), "options": k["options"], "answer": k["answer_idx"]}) for q, k in pairs
        )
        (table := scratch / "questions.jsonl").write_text("\n".join(lines))
        command = [sys.executable, "-m", "clinjudge", "qa", "audit", table, "--out", out := scratch / str(count)]
        runs.append(run := measure([*map(str, command), *["--no-models"] * (not with_models)], statuses=(0, 1)))
        findings = json.loads((out / "summary.json").read_text())["findings"]
        found = {tuple(row["row"] for row in f["rows"]) for f in findings if f["kind"].endswith("duplicate")}
        hits = sum((at + 1, count - planted + at + 1) in found for at in range(planted))
        print(
            f"{count}: {run.seconds:.0f} s, {run.peak_megabytes:.0f} MB; {hits} of {planted} in {len(found)} findings"
        )
    if runs[1:]:
        time, memory = runs[1].seconds / runs[0].seconds, runs[1].peak_megabytes / runs[0].peak_megabytes
        print(f"4 times the questions: {time:.1f} times the time, {memory:.1f} times the memory")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=("shifts", "images", "scale"))
    parser.add_argument("--with-models", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        part = {"shifts": shifts, "images": images, "scale": scale}[arguments.part]
        part(arguments.data.resolve(), Path(scratch), random.Random(1), arguments.with_models)


if __name__ == "__main__":
    main()
