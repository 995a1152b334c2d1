"""The text that a reader sees in an HTML note."""

import re
from html.parser import HTMLParser

_BLOCKS = frozenset(
    "p div br hr li tr ul ol dl dt table caption section article header blockquote pre h1 h2 h3 h4 h5 h6".split()
)
_UNSEEN = ("script", "style", "title", "del", "s", "strike")
_UNSEEN_STYLE = re.compile(r"(?i)line-through|display: ?none")
_WITHOUT_END = ("br", "hr", "img", "input", "meta", "link", "col")


def page_text(page: str) -> str:
    reader = _PageText()
    reader.feed(page)
    reader.close()
    lines = (" ".join(line.split()) for line in "".join(reader.pieces).split("\n"))
    return "\n".join(line for line in lines if line)


class _PageText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._unseen: list[str] = []
        """The tag that hides or strikes out what follows, once for each that is open."""
        self._cells_in_row = 0
        self._is_preformatted = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        hides = tag in _UNSEEN or _UNSEEN_STYLE.search(dict(attrs).get("style") or "")
        if tag in self._unseen[:1] or (hides and not self._unseen and tag not in _WITHOUT_END):
            self._unseen.append(tag)
        self._is_preformatted |= tag == "pre"
        self.pieces.append(self._opening(tag))

    def handle_endtag(self, tag: str) -> None:
        if tag in self._unseen[:1]:
            self._unseen.pop()
        self._is_preformatted &= tag != "pre"
        if tag in ("tr", "table"):
            self._cells_in_row = 0
        if tag == "dd" or tag in _BLOCKS - {"dt"}:
            self.pieces.append(" " if self._cells_in_row else "\n")

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.pieces.append(data if self._is_preformatted else data.replace("\n", " "))

    def _opening(self, tag: str) -> str:
        if tag in ("td", "th"):
            # With bars, an empty cell keeps the next value in its own column.
            self._cells_in_row += 1
            return " | " * (self._cells_in_row > 1)
        if tag == "dd":
            return " " if "".join(self.pieces[-4:]).rstrip().endswith(":") else ": "
        if tag not in _BLOCKS:
            return "^" * (tag == "sup")
        if tag in ("p", "div", "br") and (self._cells_in_row or "".join(self.pieces[-2:]).rstrip() == "\n-"):
            return " "
        self._cells_in_row = 0
        return "\n" + (f"{'#' * int(tag[1])} " if re.fullmatch("h[1-6]", tag) else "- " * (tag == "li"))
