"""CSV and TSV with quoting, a row at a time, with errors that name the line."""

import csv
from collections.abc import Iterator

from kgloaders.errors import LoadError
from kgloaders.files import InputFile

SEPARATORS = "\t,;|"
_LINES_SEARCHED = 50


def first_rows(file: InputFile) -> dict[str, list[list[str]]]:
    """The start of a file as each separator would split it, to find its header in."""
    with file.open_text() as text:
        first = [text.readline(csv.field_size_limit() - 1) for _ in range(_LINES_SEARCHED)]
    return {
        separator: [
            row
            for line in first
            for row in csv.reader([line], delimiter=separator, skipinitialspace=True)
            if "".join(row).strip()
        ]
        for separator in SEPARATORS
    }


def table_rows(
    file: InputFile, separator: str, header: list[str] | None, width: int
) -> Iterator[tuple[int, list[str]]]:
    """The rows below the header. Whatever stands above it is a title."""
    rows = csv_rows(file, separator)
    if header:
        next((line for line, row in rows if row == header), None)
    for line, row in rows:
        if "".join(row[width:]).strip():
            raise LoadError(
                f"{file}, line {line}: {len(row)} cells where {width} are expected. "
                f"Put quotes around a cell that holds {separator!r}."
            )
        yield line, row


def csv_rows(file: InputFile, separator: str = ",") -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the number of its first line."""
    with file.open_text() as text:
        reader = csv.reader(text, delimiter=separator, strict=True, skipinitialspace=True)
        line = 1
        try:
            for row in reader:
                if "".join(row).strip():
                    yield line, row
                line = reader.line_num + 1
        except csv.Error as error:
            raise LoadError(
                f"{file}, line {line}: {error}. The file is cut off, or a quote is unbalanced: "
                'a cell that starts with " must end with one, and double those inside it.'
            ) from error
