"""Text measured in terminal cells: wrapped, shortened, and spelled in ASCII."""

import re
import unicodedata

from rich.cells import cell_len, chop_cells, set_cell_size

from roctui.findings.words import printable

_SPELLINGS = {"≥": ">=", "≤": "<=", "≠": "!=", "±": "+/-", "×": "x", "°": " deg", "µ": "u", "…": "...", "→": "->"}
_SPELLINGS |= dict.fromkeys("−–—─·•", "-") | dict.fromkeys("‘’", "'") | dict.fromkeys("“”", '"')
_SPELLINGS |= {"│": "|", "√": "sqrt", "ß": "ss", "ø": "o", "Ø": "O", "∞": "inf", "\N{EM SPACE}": "  "}
# A word, or what reads best on one line: "p = 0.19", "0.62 to 0.82", "(95% CI)".
_PHRASE = re.compile(r"\S*\d to [-−\d]\S*|\([\d.]+% \w+\)\S*|\S+(?: [=<>≥≤]=? \S+)?")


def shown(text: str, ascii: bool = False) -> str:
    """`text` as it can go to a terminal. In ASCII, accents are dropped and symbols spelled out."""
    text = unicodedata.normalize("NFC", printable(text))
    return re.sub(r"[^ -~]", lambda found: _spelled(found[0]), text) if ascii else text


def _spelled(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    name = unicodedata.name(character, "")
    if name.startswith("GREEK"):
        return name.split()[-1].lower()
    # A name in another script keeps its code points, or two such names would look the same.
    return unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode() or f"\\u{ord(character):04x}"


def wrapped(text: str, width: int) -> list[str]:
    """Lines broken between words, and within a word only if it is longer than a line."""
    if cell_len(text) <= width:
        return [text]
    lines = [""]
    phrases = _PHRASE.findall(text)
    for word in (word for phrase in phrases for word in (phrase.split() if cell_len(phrase) > width else [phrase])):
        if lines[-1] and cell_len(lines[-1]) + 1 + cell_len(word) <= width:
            lines[-1] += f" {word}"
        else:
            lines += chop_cells(word, max(width, 1))
    return lines[1:] or [""]


def shortened(text: str, width: int, ascii: bool = False) -> str:
    """`text` with its middle left out if it is too long. Names that differ tend to differ at one end."""
    if cell_len(text) <= width:
        return text
    tail = (width - 1) // 2
    end = set_cell_size(text[::-1], tail)[::-1]
    return set_cell_size(text, max(width - 1 - tail, 0)) + ("~" if ascii else "…") + end


def padded(text: str, width: int, right: bool = False) -> str:
    gap = " " * (width - cell_len(text))
    return gap + text if right else text + gap
