"""Cut a reply into its numbered answers. One that stands on a single line is rewritten in the longer form."""

import re

_HEADER = re.compile(
    r"^[ \t]*+(?:#++[ \t]*+q(?:uestion)?[ \t]*+#?(\d{1,6})\b[:.)]?|question[ \t]*+#?(\d{1,6})[ \t]*+(?:[:.)](?!\d)|$))",
    re.I | re.M,
)
RESPONSE = re.compile(r"\bresponse[ \t]{1,3}[(\[]?([a-z])\b[)\]]?[ \t]{0,3}(?:[:\-–—.)]\s{0,4})?", re.I)
UNIT = r"[\d/%]|\.\d|\s?(?:mc?g|ml|kg|units?|days?|weeks?|months?|years?|hours?|times)\b"
"""A number with a unit is quoted from the text, and is no line's."""
_SPAN = r"\d{1,6}+(?:[-–][@L]?\d{1,6}+)?+"
AT_LINES = (
    rf"@ ?+(?:none\b|n/a|-|(?:lines? ?|L)?{_SPAN}(?:(?: ?[,;] ?[@L]?| @){_SPAN}(?!{UNIT}))*+"
    rf"(?:(?: {_SPAN}){{1,12}}+(?= response\b))?)"
)
"""A short answer cites its evidence as "@14", "@31,40-42" or "@none"."""
_ECHOED_FORM = re.compile(r"^.*@LINES\b(?! ?\d).*$", re.M)
_RUN_ON = re.compile(r"(?<=\.) ?(?=### Question \d+[ \t]*+\n)|(?<=[a-z]\.) (?=\d{1,6}+ @\S)")
_NUMBERED_LINE = re.compile(r"[ \t>•#-]{0,8}+(?:q(?:uestion)? ?)?(\d{1,6}+)[:.)]?(?=[ \t@\[])[ \t]*+(.*)", re.I)
_OPENING_LINES = re.compile(rf"\s*+({AT_LINES}|\[(?:none|[\d ,–-]{{0,60}})\])[.,:;|]?", re.I)
_CLOSING_LINES = re.compile(rf"(?<=\s)((?!@ ){AT_LINES})\.?(?=[ \t]*+(?:$|response\b))", re.I | re.M)
_FIELD_START = re.compile(r"[ ,;|]{0,3}\b(?=Fault:|Severity:)")
_CLOSING_VERDICT = re.compile(r"(\n[^\n]{0,80}?|[,;|)–—-]) ?(?=Response [A-Z]: \w+\.?[ \t]*+$)")
"""Where a full stop was left out, a verdict that ends its line may follow a field or another mark."""


def numbered_blocks(text: str, asked: int) -> list[tuple[int, str]] | None:
    """Return each answer with its number, or None if a verdict stands apart and may correct any of them."""
    if (headed := _with_headings(_ECHOED_FORM.sub("", _RUN_ON.sub("\n", text)), asked)) is None:
        return None
    headers = list(_HEADER.finditer(headed))
    ends = [*(header.start() for header in headers[1:]), len(headed)]
    numbered = [(int(h[1] or h[2]), headed[h.end() : end]) for h, end in zip(headers, ends, strict=False)]
    return [(number, _with_named_evidence(block)) for number, block in numbered or [(1, headed)] * (asked == 1)]


def numbers_at(cited: str) -> str:
    return re.sub("[@L]", "", ",".join(re.findall(_SPAN, cited)))


def _with_headings(text: str, asked: int) -> str | None:
    # Under headings, and in a lone answer, a number may only count the steps of the reasoning.
    may_count_steps, whole = asked == 1 or _HEADER.search(text), text.strip()
    lines, is_closed = [], False
    for line in text.split("\n"):
        verdicts, numbered = len(RESPONSE.findall(line)), _NUMBERED_LINE.fullmatch(line)
        if numbered and (numbered[2].startswith("@") or (verdicts and (not may_count_steps or line == whole))):
            answer = _FIELD_START.sub("\n", numbered[2])
            answer = _CLOSING_VERDICT.sub(r"\1\n", answer) if verdicts == 1 else answer
            line, is_closed = f"### Question {numbered[1]}\n{answer}", bool(verdicts) and asked > 1
        elif _HEADER.match(line):
            is_closed = False
        elif is_closed and verdicts:
            return None
        lines.append(line)
    return "\n".join(lines)


def _with_named_evidence(block: str) -> str:
    if "@" not in block and "[" not in block:
        return block
    cited = _OPENING_LINES.match(block) or ("evidence:" not in block.lower() and _CLOSING_LINES.search(block))
    return f"{block[: cited.start()]}\nEvidence: {numbers_at(cited[1])}\n{block[cited.end() :]}" if cited else block
