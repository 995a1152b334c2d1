"""Gives each section heading of clinical notes one name, so that scores can pool by section."""

import re

UNTITLED = "Note"

_ALIASES = {
    "Subjective": "",
    "Objective": "",
    "Assessment": "impression, imp, diagnosis, diagnoses, dx, clinical impression",
    "Differential diagnosis": "ddx, differential, differentials, differential diagnoses",
    "Plan": "plans, treatment plan, management, management plan, plan of care, recommendations, mx",
    "Assessment and plan": "a and p, impression and plan, assessment and plans, assessment plan",
    "Chief complaint": "cc, presenting complaint, pc, reason for visit, chief complaints, chief concern",
    "History of present illness": "hpi, hpc, history of presenting complaint, history of presenting illness, "
    "history of the present illness, pc and hpc, history, hx, interval history",
    "Past medical history": "pmh, pmhx, phx, medical history, past history, problem list",
    "Surgical history": "past surgical history, psh, pshx",
    "Family history": "fh, fhx, fmh, fmhx, family hx, family medical history",
    "Social history": "sh, shx, social hx, social",
    "Medications": "current medications, meds, medication, drug history, dh, dhx, home medications, medication list",
    "Allergies": "allergy, reviewed allergies, drug allergies, known allergies, allergies and intolerances",
    "Immunizations": "immunisations, vaccinations",
    "Review of systems": "ros, systems review, review of symptoms",
    "Vitals": "vital signs, vitals reviewed, observations, obs",
    "Physical exam": "physical examination, exam, examination, pe, o and e, on examination, ex, oe",
    "Mental status exam": "mental status examination, mental state examination, mse",
    "Results": "labs, lab results, laboratory results, investigations, test results, imaging, diagnostics, "
    "diagnostic results",
    "Procedures": "procedure",
    "Instructions": "patient instructions, patient education",
    "Follow-up": "followup, f and u",
}
SOAP_LETTERS = {"S": "Subjective", "O": "Objective", "A": "Assessment", "P": "Plan"}
PLAN_SECTIONS = frozenset({"Plan", "Assessment and plan", "Instructions", "Follow-up"})
ASSESSMENT_SECTIONS = frozenset({"Assessment", "Assessment and plan", "Differential diagnosis"})

_UNDER_PLAN = {"Medications", "Results", "Procedures", "Instructions", "Follow-up", "Immunizations"}
_HISTORIES = {"Past medical history", "Surgical history", "Family history", "Social history"}
# Headings that can stand directly under another, which is then not an empty section.
SUBSECTIONS = {
    "Subjective": {"Chief complaint", "History of present illness", "Review of systems", "Medications", "Allergies"}
    | _HISTORIES,
    "Objective": {"Vitals", "Physical exam", "Mental status exam", "Results"},
    "Physical exam": {"Vitals", "Mental status exam"},
    "History of present illness": _HISTORIES,
    "Assessment": {"Differential diagnosis"},
    "Plan": _UNDER_PLAN,
    "Assessment and plan": _UNDER_PLAN | {"Assessment", "Differential diagnosis", "Plan"},
}

BODY_SYSTEMS = re.compile(
    r"general(?: appearance)?|ears, nose,? (?:mouth,? )?and throat|"
    r"constitutional|heent|head|eyes?|ears?|nose|throat|ent|neck|chest|lungs?|pulmonary|"
    r"resp(?:iratory)?|heart|cardiac|cardiovascular|cvs?|abd(?:omen|ominal)?|gastrointestinal|gi|gu|genitourinary|"
    r"musculoskeletal|msk|back|extremities|ext|skin|integumentary|neuro(?:logic(?:al)?)?|psych(?:iatric)?|"
    r"endocrine|lymph(?:atic)?|ha?ematologic(?:al)?|vascular",
    re.I,
)


def _key(title: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub(r"[&/]", " and ", title.casefold())))


_NAMES = {_key(alias): name for name, aliases in _ALIASES.items() for alias in [name, *aliases.split(",")] if alias}


def sections_within(name: str) -> set[str]:
    """Return the headings under which a note may put what belongs to this section."""
    joint = {"Assessment and plan"} if name in ("Assessment", "Plan") else set()
    return {name, *SUBSECTIONS.get(name, ()), *joint}


def known_section(title: str) -> str | None:
    """Return the common name for a heading such as "HPI" or "Subjective (S)", or None if it has none."""
    name, _, short = title.partition("(")
    found = _NAMES.get(_key(name))
    # In "Allergies (none)" and "Imaging (MRI)" the brackets hold a claim.
    is_its_short_form = _key(short) in ("", "s", "o", "a", "p") or _NAMES.get(_key(short)) == found
    return found if is_its_short_form else None
