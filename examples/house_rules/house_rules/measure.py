import re

from clinjudge import Case, Measure, Question, Share

HIGH_ALERT = re.compile(r"\b(warfarin|insulin|methotrexate|lithium)\b", re.I)


class FollowUp(Measure):
    name = "follow_up"
    title = "follow-up"
    meaning = "Questions on follow-up that the notes pass"
    failure = "No follow-up"
    priority = 70
    further = (Share("notes_lacking", "notes lacking follow-up", part="failed", per_note=True, lower_is_better=True),)

    def questions(self, case: Case) -> list[Question]:
        """Unlike a rubric's, these questions depend on the visit."""
        drugs = sorted({drug.lower() for drug in HIGH_ALERT.findall(case.source)})
        return [
            Question("Does the note record a follow-up appointment?"),
            *(Question(f"Does the note record a blood test for {drug}?", importance="critical") for drug in drugs),
        ]
