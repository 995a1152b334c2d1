"""The whole path against a server that we did not write, with a model too weak to judge.

transformers serve HuggingFaceTB/SmolLM2-135M-Instruct --dtype float32 --host 127.0.0.1 --port 8123
python -m benchmarks.real_server http://127.0.0.1:8123/v1
"""

import argparse
import tempfile
from pathlib import Path

import clinjudge

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TRANSCRIPT = "Patient: I have had a cough for three days.\nDoctor: Take amoxicillin 500 mg."
# Fictional. The first needs its facts extracted, and the second brings them.
NOTES = [
    {"id": "1", "transcript": TRANSCRIPT, "note": "Cough for three days. Take amoxicillin 250 mg."},
    {"id": "2", "transcript": TRANSCRIPT, "note": "Cough. Rash.", "facts": ["The patient coughs.", "There is a rash."]},
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    url = parser.parse_args().url
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "clinjudge.toml")
        config.write_text(f'[judges.weak]\nmodel = "hosted_vllm/{MODEL}"\noutput_tokens = 256\nconcurrency = 1\n')
        run = clinjudge.score(
            NOTES,
            checklist=[{"fact": "Cough"}],
            only="recall,veracity",
            judge="weak",
            api_base=url,
            config=config,
            out=scratch,
        )
        print(
            run.summary[["measure", "score", "judged", "total", "notes_judged", "notes_total"]].to_string(index=False)
        )
    summary = run.to_dict()
    print(f"status {summary['status']}, after {summary['usage']['requests']} replies")
    for gap in summary["gaps"]:
        print(gap)


if __name__ == "__main__":
    main()
