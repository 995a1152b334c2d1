"""Decodes the Symbol and Wingdings fonts. Word stores "µ" as an "m" in Symbol, and 25 µg is not 25 mg."""

import re

_SIGNS = {
    "symbol": dict(zip("m\xb3\xa3\xb1\xb0\xb7\xad\xaf\xae\xb4abgD\xd6", "µ≥≤±°•↑↓→×αβγΔ✓", strict=True)),
    "wingdings": dict(zip("\xa8oq\xfe\xfdx\xfc\xfb\xa7\xd8", "☐☐☐☑☒☒✓✗▪➢", strict=True)),
}
SYMBOLS = {0xF000 + ord(stored): sign for signs in _SIGNS.values() for stored, sign in signs.items()}
"""This table is for `str.translate`. Where the font is not known, its characters stand in Unicode's private area."""


def in_font(text: str, font: str) -> str:
    signs = _SIGNS.get(re.sub(r"^standard|s?ps$|mt$|-regular$", "", font.strip().lower()), {})
    return re.sub(r"&\w+;|.", lambda own: signs.get(own[0], own[0]), text) if signs else text
