"""Gives the characters that symbol fonts show. In Wingdings, for example, "þ" is a ticked box."""

_FONTS = {font.lower(): font for font in ("Symbol", "Webdings", "Wingdings", "Wingdings 2", "Wingdings 3")}
_PRIVATE = 0xF000
"""A symbol font's characters are stored either as they are, or with this added to their codes."""
# Unicode has a rare character for each weight of box and tick. A model knows the common ones better.
_COMMON = str.maketrans("🗹🗷🗵⮽🞎🞏🞐🗸🗶🗴", "☑☒☒☒☐☐☐✓✗✗")

TICKED = "☒"
UNTICKED = "☐"
BOXES_AND_TICKS = frozenset("☐☑☒✓✔✗✘")


def in_font(text: str, font: str) -> str:
    """Return the text as the font shows it. Only a symbol font changes it."""
    name = _FONTS.get(font.lower())
    if name is None:
        return text
    from mammoth.docx.dingbats import dingbats

    codes = (ord(character) - _PRIVATE if is_symbol(character) else ord(character) for character in text)
    return "".join(chr(dingbats.get((name, code), code)) for code in codes).translate(_COMMON)


def is_symbol(character: str) -> bool:
    """Return whether the character has a code that means something only in a symbol font."""
    return _PRIVATE <= ord(character) <= _PRIVATE + 0xFF
