"""Finding a source's files when the user gives no path."""

import logging
import os
from pathlib import Path

import pooch

from kgloaders.cache import cache_folder
from kgloaders.catalog import Download, Source
from kgloaders.errors import LoadError

log = logging.getLogger(__name__)

_SYSTEM_WORDNETS = ("/usr/share/wordnet", "/usr/share/wordnet-3.0", "/usr/local/WordNet-3.0/dict")
_TIMEOUT_SECONDS = 30


def system_wordnet() -> Path | None:
    """The installed WordNet, looked for where WordNet's own programs look."""
    home = os.environ.get("WNHOME")
    folders = (os.environ.get("WNSEARCHDIR"), home and f"{home}/dict", *_SYSTEM_WORDNETS)
    return next((Path(f) for f in folders if f and Path(f, "data.noun").is_file()), None)


def default_paths(source: Source) -> list[Path]:
    """The system's copy of a source, else the cached one, else a fresh download."""
    if source.name == "wordnet" and (installed := system_wordnet()):
        return [installed]
    if not source.downloads:
        raise LoadError(f"'{source.name}' needs a file: pass it as {source.name}=PATH.")
    return [_fetch(source, download) for download in source.downloads]


def _fetch(source: Source, download: Download) -> Path:
    def checked(url: str, target: str, _pooch: object) -> None:
        pooch.HTTPDownloader(progressbar=True, timeout=_TIMEOUT_SECONDS)(url, target, None)
        _check(Path(target), download)

    # pooch advises its callers to record a hash, which is no advice for our users.
    pooch.get_logger().setLevel(logging.WARNING)
    folder = cache_folder() / "downloads"
    failures = []
    for url in download.urls:
        if not (folder / download.name).exists():
            log.info("Downloading %s", url)
        try:
            return Path(
                pooch.retrieve(url, download.sha256, download.name, folder, downloader=checked)
            )
        except (OSError, ValueError) as error:
            failures.append(f"  {url}\n    {_first_cause(error)}")
    raise LoadError(
        f"Could not download {source.title}:\n"
        + "\n".join(failures)
        + f"\nGet {download.name} another way and pass it: "
        f"kgengine build {source.name}=PATH/{download.name}"
    )


def _check(path: Path, download: Download) -> None:
    """Raise before a wrong file reaches the cache. pooch checks the hash, where one is known."""
    size = path.stat().st_size
    if size == 0 or download.size not in (None, size):
        raise ValueError(f"received {size:,} bytes, which is not the size of {download.name}")
    with path.open("rb") as file:
        if file.read(512).lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise ValueError("received a web page instead of the file")


def _first_cause(error: BaseException) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error
