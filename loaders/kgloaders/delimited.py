"""CSV and TSV with quoting, a row at a time, with errors that name the line."""

import csv
from collections.abc import Iterator

from kgloaders.errors import LoadError
from kgloaders.files import InputFile

SEPARATORS = "\t,;|"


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
