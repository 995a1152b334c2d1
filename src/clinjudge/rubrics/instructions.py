"""These texts instruct the clinician who opens a workbook."""

COLUMN_HELP = {
    "question": "One thing that a reader of the note can answer. It is the only cell that must be filled.",
    "type": "yes/no (if blank), options or scale. The last two need 'answers'.",
    "expected": "For yes/no: the answer of a good note. Blank means yes.",
    "answers": "A line each (Alt+Enter). Options: 'Full = 1', 'None = 0'. A scale: '1 = unusable', '5 = flawless'.",
    "points": "How much it counts. Blank means 1. Negative points are taken off when the answer is yes.",
    "importance": "Critical questions also get a score of their own, and their failures are shown first.",
    "applies when": "Such as 'A medicine is started'. Where this is not so, the question is left out of the score.",
    "judge sees": "The note alone (if blank), or with the transcript or a clinician's reference note.",
    "section": "The part of the note to look in, such as Plan, or any name to group questions under.",
    "tags": "Words with commas between them. Each gets a score of its own.",
    "examples": "A line each, with the answer first: 'yes: Review in two weeks.' The judge sees them.",
    "comment": "For yourself and your colleagues. The judge does not see it.",
}

RUBRIC_INSTRUCTIONS = (
    "How to write a rubric",
    "A rubric is a list of questions that a judge answers about every note. A note's score is the share of the points "
    "that it earns.",
    "1. On the sheet 'Rubric', write one question on each row. Change or delete the example rows.",
    "2. Save the workbook, and have it checked:   clinjudge rubric check FILE",
    "3. On the sheet 'Notes', paste a few notes, good and bad, in place of the fictional ones. On 'Rubric', you "
    "can write your own answers for the note A under 'expected for A', and so on.",
    "4. See what the judge makes of them:   clinjudge rubric try FILE",
    "The columns",
    *(f"{column}:   {meaning}" for column, meaning in COLUMN_HELP.items()),
    "Questions that judge well",
    "Ask one thing at a time. Ask it without 'not', and set 'expected' to no. Say what to look for, in place of words "
    "such as 'adequate'. Describe the numbers of a scale.",
    "You can reorder the columns, and add a title above them. Notes that you paste stay in this file, so share it with "
    "care. clinjudge is an evaluation tool, not a medical device.",
)

CHECKLIST_INSTRUCTIONS = (
    "A model-drafted checklist",
    "A model drafted these items, and no clinician has checked them. It can omit what matters, or be wrong.",
    "Read each encounter's items beside its transcript. Correct, delete and add rows, and set how important each is.",
    "Once you have checked a row, clear its 'origin'. Until every row is cleared, scores say that the checklist is "
    "model-drafted.",
    "To use it:   clinjudge score NOTES --checklist FILE",
    "This file holds patient text.",
)
