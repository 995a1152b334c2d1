format: 1
criteria:
  - question: Does the note record allergies?
    importance: critical
    points: 2
    tags: safety
    examples: ["yes: No known allergies."]
    expected_for: {A: no, B: yes, C: no}
  - question: Does the note record examination findings?
    section: Objective
    expected_for: {A: yes, B: yes, C: yes}
  - question: Does the note say that the patient had a fever?
    comment: A question can also be a plain statement, such as "The patient had a fever."
    expected_for: {A: no, B: yes, C: no}
  - question: Does the note blame the patient?
    points: -2
    comment: Negative points are taken off when the answer is yes.
  - question: How fully does the note give the directions for the new medicine?
    options: {Dose and frequency: 1, Only one of them: 0.5, Neither: 0}
    applies_when: The clinician starts a medicine.
    sees: note, transcript
    tags: safety
  - question: How easily could a colleague take over from this note?
    scale: {1: They would have to start again, 3: They would have to ask a question or two, 5: They could act at once}
