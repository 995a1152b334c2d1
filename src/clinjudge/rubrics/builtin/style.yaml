format: 1
name: style
description: >-
  Faults of writing that clinicians complain of in generated notes. The kinds follow the PriMock57 study
  (Papadopoulos Korfiatis et al., 2022); the wording is our own. Not clinically validated.
criteria:
  - question: Does the note repeat a sentence word for word within a section?
    expected: no
    check: repeated sentences
  - question: Does the note hold a leftover template placeholder?
    expected: no
    check: placeholders
  - question: Does the note have a heading with nothing under it?
    expected: no
    check: empty sections
  - question: Does the note write a dose in a way that is easily misread?
    expected: no
    importance: critical
    check: unsafe doses
  - question: Does the note hold a chat assistant's remarks to its user?
    expected: no
    importance: optional
    check: chat remarks

  - question: Do two statements in the note contradict each other?
    expected: no
    importance: critical
  - question: >-
      Does the note give the same information twice in different words, apart from a short recap in the assessment?
    expected: no
  - question: Does the note jump between topics or times so that the story is hard to follow?
    expected: no
  - question: >-
      Is anything filed under the wrong heading, such as the patient's own illness under family history or a plan
      under findings?
    expected: no
  - question: Does the note hold filler or small talk of no clinical use?
    expected: no
    importance: optional
  - question: Does the note use an abbreviation that a general clinician would not know, without spelling it out?
    expected: no
  - question: Is any sentence garbled, unfinished or without sense?
    expected: no
  - question: Is any statement ambiguous about whom, which side or which medicine it concerns?
    expected: no
    importance: critical
  - question: Do five or more sentences in a row open with the same words?
    expected: no
    importance: optional
  - question: Does the note use colloquial or judgemental wording outside a quotation of the patient?
    expected: no
    importance: optional
