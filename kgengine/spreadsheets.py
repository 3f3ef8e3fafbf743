"""Text that stays text when a CSV file is opened in a spreadsheet."""

import re

_FORMULA = re.compile(r"[=+@\t\r]|-(?![\d.]+$)")


def as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell
