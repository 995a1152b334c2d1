"""Writes what a reader sees of an HTML page as Markdown."""

import re
import warnings
from itertools import count

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from clinjudge.core.errors import ClinjudgeError
from clinjudge.files.documents.grid_text import table_text
from clinjudge.files.documents.symbol_fonts import in_font
from clinjudge.files.limits import DOCUMENT_BYTES, DOCUMENT_TAGS
from clinjudge.text.thinking import without_thinking

_UNSEEN = ("script", "style", "title", "del", "s", "strike", "template", "button", "xml")
_UNSEEN_STYLE = re.compile(r"(?i)line-through|display: ?none|mso-hide: ?all")
_FLOWING = ("p", "li", "td", "th", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6")
_NO_TAG = re.compile(
    r"<(?![/!?]|(?:h[1-6]|[abipqsu]|abbr|address|article|aside|base|big|blockquote|body|br|button|caption|center|cite|code|"
    r"col|colgroup|d[dlt]|del|details|div|em|fieldset|figcaption|figure|font|footer|form|head|header|hr|html|img|input|"
    r"ins|label|legend|li|link|main|mark|meta|nav|[ou]l|option|pre|script|section|select|small|span|strike|strong|style|"
    r"su[bp]|summary|table|t[dhrt]|tbody|template|textarea|tfoot|thead|time|title|wbr|xml|\w{1,4}:\w+)(?:[\s/>]))",
    re.I,
)
_TAB = "\ue009"
"""This stands in for a tab, which the converter would turn into a space."""
_WIDEST_SPAN, _DEEPEST = 50, 200


def page_text(page: str, place: str, *, keep_tabs: bool = False) -> str:
    if len(page) > DOCUMENT_BYTES or page.count("<") > DOCUMENT_TAGS:
        raise ClinjudgeError(
            f"{place}: the document has over {DOCUMENT_TAGS:,} tags or {DOCUMENT_BYTES >> 20} MiB. Split it by visit."
        )
    # A browser would hide "<penicillin allergy>" as a tag that it does not know.
    page = _NO_TAG.sub("&lt;", re.sub(r"(?m)^```\w*+ *$", "", without_thinking(page)))
    with warnings.catch_warnings(action="ignore"):  # about XHTML, which reads well enough
        soup = BeautifulSoup(page.replace("\t", _TAB) if keep_tabs else page, "lxml")
    depths = {id(soup): 0}
    for tag in soup.find_all():
        depths[id(tag)] = depths[id(tag.parent)] + 1
    if max(depths.values()) > _DEEPEST:
        raise ClinjudgeError(
            f"{place}: the document's tags are over {_DEEPEST} levels deep. Close them, or save as text."
        )
    _simplify(soup)
    converter = _Converter(
        heading_style="atx",
        bullets="-",
        strip=["a", "em", "i", "code", "blockquote", "q"],
        escape_asterisks=False,
        escape_underscores=False,
    )
    text = converter.convert_soup(soup).replace(_TAB, "\t").replace("\xa0", " ")
    text = re.sub(r"(?m)^([^\t\n]*+\t.*+\n)\n(?=[^\t\n]*+\t)", r"\1", text)  # paragraphs that tabs make a table of
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip(" ") for line in text.split("\n"))).strip("\n")


def _simplify(soup: BeautifulSoup) -> None:
    for tag in soup.find_all():
        if tag.name in _UNSEEN or tag.has_attr("hidden") or _UNSEEN_STYLE.search(str(tag.get("style", ""))):
            tag.clear()
    # A browser joins a paragraph's lines. Elsewhere, line breaks may be all the layout that a note has.
    for tag in soup.find_all(_FLOWING):
        for text in tag.find_all(string=re.compile("\n")):
            if not text.find_parent("pre") and type(text).__name__ == "NavigableString":
                text.replace_with(text.replace("\n", " "))


class _Converter(MarkdownConverter):
    def convert_input(self, tag: Tag, _text: str, parent_tags: set[str]) -> str:
        if tag.get("type") in ("checkbox", "radio"):
            return " ☒ " if tag.has_attr("checked") else " ☐ "
        return "" if tag.get("type") in ("hidden", "submit", "button") else f" {tag.get('value', '')} "

    def convert_img(self, tag: Tag, _text: str, parent_tags: set[str]) -> str:
        name = str(tag.get("alt", "")).lower()
        return " ☐ " if re.match("un(?:check|tick)", name) else " ☒ " if re.match("check|tick", name) else ""

    def convert_font(self, tag: Tag, text: str, parent_tags: set[str]) -> str:
        family = re.search(r"font-family: ?['\"]?(\w+)", str(tag.get("style", "")))
        return in_font(text, family[1] if family else str(tag.get("face", "")).partition(",")[0])

    convert_span = convert_font

    def convert_select(self, tag: Tag, _text: str, parent_tags: set[str]) -> str:
        chosen = tag.select("option[selected]") or tag.select("option")[:1]
        return " " + ", ".join(option.get_text() for option in chosen)

    def convert_b(self, tag: Tag, text: str, parent_tags: set[str]) -> str:
        """Keep bold only for a whole line, which may be a heading. Other emphasis changes no claim."""
        is_alone = (
            tag.parent is not None and len(tag.parent.contents) < 4 and tag.parent.get_text().strip() == text.strip()
        )
        return f"**{text.strip()}**" if is_alone and text.strip() and "\n" not in text.strip() else text

    convert_strong = convert_b

    def convert_sup(self, _tag: Tag, text: str, parent_tags: set[str]) -> str:
        return f"^{text}" if text.strip().lstrip("-").isdigit() else text

    def convert_pre(self, _tag: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{text}\n\n"

    def convert_dt(self, _tag: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n{text.strip().rstrip(':')}:"

    def convert_dd(self, _tag: Tag, text: str, parent_tags: set[str]) -> str:
        return f" {text.strip()}\n"

    def convert_legend(self, _tag: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{text.strip()}\n\n"

    convert_header = convert_footer = convert_address = convert_fieldset = convert_center = convert_legend
    convert_summary = convert_aside = convert_nav = convert_caption = convert_legend

    def process_tag(self, node: Tag, parent_tags: set[str] | None = None) -> str:
        """Convert tables here: the library runs a cell's paragraphs together on one line, and knows no merged rows."""
        if node.name != "table":
            return str(super().process_tag(node, parent_tags))  # type: ignore[misc]  # its stubs lack the method
        cells: dict[tuple[int, int], str | None] = {}
        rows = [row for row in node.find_all("tr") if row.find_parent("table") is node]
        for top, row in enumerate(rows):
            free = (column for column in count() if (top, column) not in cells)
            for cell in row.find_all(("td", "th"), recursive=False):
                left, cell.name = next(free), "div"
                text = self.process_tag(cell.extract(), set()).strip()
                for down in range(min(_span(cell, "rowspan"), len(rows) - top)):
                    cells.update({(top + down, left + n): None if n else text for n in range(_span(cell, "colspan"))})
        width = max((column + 1 for _, column in cells), default=0)
        grid = [[cells.get((top, column), "") for column in range(width)] for top in range(len(rows))]
        rest = [own.extract().get_text() if own.name == "tr" else "" for own in rows]
        node.name = "div"  # what is left is its caption, and any text outside its cells
        beside = f"{self.process_tag(node, set())}{' '.join(rest)}".strip()
        has_tables = any("\n| --- |" in (text or "") for text in cells.values())
        return f"\n\n{beside}\n{table_text([[text] for text in cells.values()] if has_tables else grid)}\n\n"


def _span(cell: Tag, name: str) -> int:
    given = str(cell.get(name, ""))
    return min(max(int(given), 1), _WIDEST_SPAN) if given.isdecimal() and len(given) < 9 else 1
