"""The ConceptNet loader against KGTK's importer, on a file of the release's size and mix."""

import shutil
import sys
import tempfile
from pathlib import Path

from xopen import xopen

import generate
from measure import WORK, machine, run

KGTK_NEEDS = (
    "attrs sh==1.14.3 shortuuid pyyaml psutil mgzip lz4 pandas iso-639 pycountry rfc3986 parsley "
    "tqdm setuptools<70 simplejson rdflib dill unidecode"
)
LOAD = """
import sys
from pathlib import Path
from kgloaders.catalog import SOURCES
from kgloaders.run import LoadOptions, load_source, source_files
source = SOURCES["conceptnet"]
files = source_files(source, [Path(sys.argv[1])])
report = load_source(source, files, Path(sys.argv[2]), LoadOptions())
print(f"kgengine read {report.read:,} rows and kept {report.kept:,}", file=sys.stderr)
"""


def kgtk() -> Path:
    """KGTK pins old packages, so it gets an environment of its own."""
    programs = WORK / "kgtk" / "bin"
    if not (programs / "kgtk").exists():
        run(sys.executable, "-m", "venv", programs.parent)
        run(programs / "pip", "install", "-q", *KGTK_NEEDS.split())
        run(programs / "pip", "install", "-q", "--no-deps", "kgtk==1.5.4")
    return programs / "kgtk"


def main() -> None:
    release, peer = generate.conceptnet_release(WORK), kgtk()
    with tempfile.TemporaryDirectory(dir=WORK) as folder:
        scratch = Path(folder)
        ours = run(sys.executable, "-c", LOAD, release, scratch / "tables")
        # KGTK cannot read gzip. It gets the plain file, and the unpacking is not charged to it.
        with xopen(release, "rb") as packed, (scratch / "plain.csv").open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        theirs = run(
            *(peer, "import-conceptnet", "--english_only"),
            *("-i", scratch / "plain.csv", "-o", scratch / "edges.tsv"),
        )
    print(machine())
    print(f"kgengine, from gzip:   {ours}")
    print(f"KGTK, from plain text: {theirs}")
    print(f"{theirs.seconds / ours.seconds:.1f} times as fast")


if __name__ == "__main__":
    main()
