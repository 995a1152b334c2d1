"""A physician's numbered rules, which often run on in one line, are split here."""

import re
from collections.abc import Sequence

from clinjudge.text.words import has_cjk

_MARKER = re.compile(r"(?<![A-Za-z\d])(?<!\d[.．])(?:[(（](\d{1,2})([)）])|(\d{1,2})([.．、)）])|([①-⑳]))")
# In "type 2. The" or "1 to 3. Then", the number ends a sentence.
_TAKES_A_NUMBER = re.compile(
    r"(?:(?<!\ba )(?<!per )(?<!about )\b(?:type|stage|grade|class|step|phase|day|week|"
    r"age|of|to|than|is|by|or|at|under|over|below|above) |"
    r"(?<!行)[第至到为于\-–~/≥≤<>=＜＞] ?)$",
    re.I,
)
_DIGIT_OPENS_A_WORD = re.compile(r"\d型")
_HEADS_A_LIST = re.compile(r"[^:：\d]{1,60}[:：] ?[(（]?[1①](?!\d)[.．、)）]?(?!\d)(?<!1)")
_BULLET = re.compile(r"^\s*(?:[-*+–—]\s+|-(?=[A-Z])|\(?[a-h]\)\s+|[•·・●○◦▪■‣\uf0b7]\s*)")
_BARE_HEADING = re.compile(r"(?i)(?:the (?:answer|response) )?(?:(?:must|should|do)(?: not| never|n't)?|avoid|never)")
_UNFINISHED = re.compile(
    r"(?i)(?:\b(?:a|an|the|and|or|of|to|for|in|on|with|by|that|than|about|as|at|from|is)|[,，、])$"
)
_LARGEST_STEP = 2


def split_rules(text: str) -> list[str]:
    """A heading such as "Must not:" goes before each of its rules, since it can turn them round."""
    blocks = [["", ""]]
    lines = _unwrapped(text)
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        is_listed = _MARKER.match(line.lstrip()) or _BULLET.match(line)
        if line.rstrip().endswith((":", "：")) and following and not is_listed:
            heading, body = blocks[-1]
            blocks.append([line if body else f"{heading} {line}", ""])
        elif not is_listed and _HEADS_A_LIST.match(line):
            blocks.append(["", f"{line}\n"])
        else:
            blocks[-1][1] += f"{line}\n"
    return [f"{' '.join(heading.split())} {rule}".strip() for heading, body in blocks for rule in _split(body)]


def _unwrapped(text: str) -> list[str]:
    """Return the lines that are not blank, with each bulleted rule on one."""
    lines: list[str] = []
    is_open = False
    for line in text.split("\n"):
        if is_open and line.strip() and not _BULLET.match(line) and _goes_on(lines[-1], line):
            lines[-1] = lines[-1].rstrip() + " " * (not has_cjk(line.lstrip()[0])) + line.strip()
            continue
        is_open = _BULLET.match(line) is not None
        lines += [f"{line.rstrip()}:" if _BARE_HEADING.fullmatch(line.strip()) else line] if line.strip() else []
    return lines


def _goes_on(rule: str, line: str) -> bool:
    """A line at the margin that opens with a capital is a new rule or a heading, unless the bullet breaks off."""
    if _UNFINISHED.search(rule.rstrip()):
        return True
    if _MARKER.match(line.lstrip()) or _HEADS_A_LIST.match(line) or line.rstrip().endswith((":", "：")):
        return False
    first = line[0]
    return first.isspace() or first.islower() or first.isdigit() or (has_cjk(first) and not rule.endswith(("。", "；")))


def may_hold_more(rules: Sequence[str]) -> bool:
    """Tell whether a rule still has the number that the next one would have."""
    return any(re.search(rf"(?<![\d.(（]){n + 1}[.．、)）](?!\d) ?\w", rule) for n, rule in enumerate(rules, start=1))


def _split(text: str) -> list[str]:
    """A number may be skipped or used twice, as people do. Without numbers, each line is a rule."""
    markers = _markers(text)
    if not markers:
        return _clean([_BULLET.sub("", line) for line in text.split("\n")])
    ends = [*(marker.start() for marker in markers[1:]), len(text)]
    rules = _clean([text[marker.end() : end] for marker, end in zip(markers, ends, strict=True)])
    opening = text[: markers[0].start()].strip(" ")
    if opening and not opening.endswith((".", "。", "\n")):
        return [f"{' '.join(opening.split())} {rule}" for rule in rules] or _clean([opening])
    return _clean([opening]) + rules


def _markers(text: str) -> list[re.Match[str]]:
    candidates = list(_MARKER.finditer(text))
    last = {(_style(marker), _number(marker)): marker.start() for marker in candidates}
    found: list[re.Match[str]] = []
    for marker in candidates:
        before, after = text[max(0, marker.start() - 14) : marker.start()], text[marker.end() : marker.end() + 2]
        opens_line, style = re.search(r"(?:^|\n)[ \t]*$", before) is not None, _style(marker)
        step = _number(marker) - (_number(found[-1]) if found else 0)
        is_decimal = marker[4] in (".", "．", "、") and after[:1].isdigit() and not _DIGIT_OPENS_A_WORD.match(after)
        goes_on = last.get((style, _number(marker) + 1), 0) > marker.start() == last[style, _number(marker)]
        if not found:
            set_apart = opens_line or re.search(r"[:：.。]\s*$", before) is not None
            fits = step == 1 and (set_apart or (goes_on and style != "dotted")) and not is_decimal
        elif not text[found[-1].end() : marker.start()].strip():
            fits = False
        elif style != _style(found[0]):
            # With a 1 of its own, it is a list within a rule.
            fits = opens_line and step == 1 and (style, 1) not in last and not is_decimal
        elif opens_line:
            fits = step == 1 if is_decimal else step >= 0
        else:
            fits = (step == 1 or (0 <= step <= _LARGEST_STEP and not before[-1].isalnum())) and not is_decimal
            fits = fits and (goes_on or not _TAKES_A_NUMBER.search(before))
            fits = fits and not _closes_a_bracket(text, found[-1], marker)
        if fits:
            found.append(marker)
    return found


def _number(marker: re.Match[str]) -> int:
    return ord(marker[5]) - ord("①") + 1 if marker[5] else int(marker[1] or marker[3])


def _style(marker: re.Match[str]) -> str:
    if marker[4]:
        return "half-bracketed" if marker[4] in ")）" else "dotted"
    return "circled" if marker[5] else "bracketed"


def _closes_a_bracket(text: str, previous: re.Match[str], marker: re.Match[str]) -> bool:
    rule = text[max(previous.end(), marker.start() - 200) : marker.start()]
    return _style(marker) == "half-bracketed" and re.search(r"[(（][^)）]*$", rule) is not None


def _clean(pieces: list[str]) -> list[str]:
    return [rule for piece in pieces if (rule := " ".join(piece.split()).strip(" ;；,，"))]
