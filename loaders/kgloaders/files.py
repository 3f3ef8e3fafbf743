"""Input files, wherever they lie: alone, in a folder, compressed or inside an archive."""

import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from isal import isal_zlib
from xopen import xopen

from kgloaders.errors import LoadError
from kgloaders.progress import progress_bar

_COMPRESSED = (".gz", ".bz2", ".xz")
_TAR = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_DAMAGE: tuple[type[Exception], ...] = (
    zlib.error,
    cast(type[Exception], isal_zlib.error),
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    OSError,
)
_HEAD_BYTES = 1 << 16

type RawOpener = Callable[[], AbstractContextManager[IO[bytes]]]


@contextmanager
def _blamed_on(file: object) -> Iterator[None]:
    try:
        yield
    except EOFError as error:
        raise LoadError(
            f"{file} is cut off: its compressed stream ends early. Download it again."
        ) from error
    except _DAMAGE as error:
        raise LoadError(f"{file} cannot be read: it is damaged or cut off ({error}).") from error


class _Stream(io.BufferedIOBase):
    """Blames the file for failures of reading only, so that a full disk is not called damage."""

    def __init__(self, file: InputFile, data: IO[bytes], on_read: Callable[[], None]) -> None:
        self._file, self._data, self._on_read = file, data, on_read

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        with _blamed_on(self._file):
            data = self._data.read(-1 if size is None else size)
        self._on_read()
        return data

    read1 = read

    def readline(self, size: int | None = -1) -> bytes:
        with _blamed_on(self._file):
            return self._data.readline(-1 if size is None else size)


@dataclass(frozen=True)
class InputFile:
    path: Path
    """The file on disk, which for a member is its archive."""
    member: str | None
    size: int
    _open_raw: RawOpener

    def __str__(self) -> str:
        return f"{self.member} in {self.path}" if self.member else str(self.path)

    @property
    def location(self) -> PurePosixPath:
        return PurePosixPath(self.path.as_posix(), self.member or "")

    @property
    def name(self) -> str:
        """The base name in lower case, without the ending of its compression."""
        name = PurePosixPath(self.location.name.lower())
        return name.stem if name.suffix in _COMPRESSED else name.name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The decompressed bytes, with a progress bar."""
        with (
            self._open_raw() as raw,
            xopen(raw, "rb", threads=0) as data,
            progress_bar(self.location.name, self.size) as report,
        ):
            yield cast(IO[bytes], _Stream(self, data, lambda: report(raw.tell())))

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        with self.open() as data:
            try:
                yield io.TextIOWrapper(data, encoding="utf-8-sig", newline="")
            except UnicodeDecodeError as error:
                raise self.not_utf8() from error

    def head(self) -> str:
        """The first characters, for telling formats apart. An empty file is an error."""
        with self._open_raw() as raw, _blamed_on(self), xopen(raw, "rb", threads=0) as data:
            text = data.read(_HEAD_BYTES).decode("utf-8-sig", errors="replace").lstrip("\r\n ")
        if not text.strip():
            raise LoadError(f"{self} is empty.")
        return text

    def first_line(self) -> str:
        return self.head().partition("\n")[0].rstrip("\r")

    def not_utf8(self) -> LoadError:
        return LoadError(f"{self} is not UTF-8 text. Save it with the UTF-8 encoding.")

    def foreign(self, expected: str) -> LoadError:
        return LoadError(
            f"{self} is not {expected}: it starts with {self.first_line()[:60]!r}. "
            "Is it a file of another source?"
        )


def find_files(path: Path, wanted: Callable[[str], bool]) -> list[InputFile]:
    """The file itself, or those in a folder or archive whose names are `wanted`."""
    if not path.exists():
        raise LoadError(f"{path} does not exist.")
    if path.is_dir():
        visible = (p for p in path.rglob("*") if not _is_clutter(p.relative_to(path).parts))
        found = [file for p in sorted(visible) if p.is_file() for file in _unpack(p)]
    elif path.is_file():
        found = _unpack(path)
        if found and found[0].member is None:
            return found
    else:
        raise LoadError(f"{path} is a pipe or device. Save its content to a file and pass that.")
    return [file for file in found if wanted(file.name)]


def _is_clutter(parts: tuple[str, ...]) -> bool:
    """Hidden files, office lock files, and the notes that come with a data set."""
    return any(part.startswith((".", "__MACOSX", "~$")) for part in parts) or (
        parts[-1].lower().partition(".")[0] in ("readme", "license", "licence")
    )


def _unpack(path: Path) -> list[InputFile]:
    name = path.name.lower()
    size = path.stat().st_size
    if size == 0 or not name.endswith((".zip", *_TAR)):
        return [InputFile(path, None, size, lambda: path.open("rb"))]
    with _blamed_on(path):
        if name.endswith(".zip"):
            opener = _open_zip_member
            with zipfile.ZipFile(path) as archive:
                sizes = {m.filename: m.file_size for m in archive.infolist() if not m.is_dir()}
        else:
            opener = _open_tar_member
            with xopen(path, "rb", threads=0) as data, tarfile.open(fileobj=data, mode="r|") as tar:
                sizes = {m.name: m.size for m in tar if m.isfile()}
                data.read()  # The checksum of the compression follows the last member.
    return [
        InputFile(path, member, size, partial(opener, path, member))
        for member, size in sorted(sizes.items())
        if not _is_clutter(PurePosixPath(member).parts)
    ]


@contextmanager
def _open_zip_member(path: Path, member: str) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(path) as archive, archive.open(member) as data:
        yield data


@contextmanager
def _open_tar_member(path: Path, member: str) -> Iterator[IO[bytes]]:
    with tarfile.open(path) as archive:
        found = next(entry for entry in archive if entry.name == member)
        data = cast(Any, archive.extractfile(found))
        data.raw.name = member  # It has the archive's name, which xopen would take for its format.
        yield data
