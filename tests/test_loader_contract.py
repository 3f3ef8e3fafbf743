"""What holds of every loader, in every format that it reads."""

import bz2
import gzip
import lzma
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from kgloaders.catalog import COPIES, SOURCES
from kgloaders.errors import LoadError
from support import DATA, SAMPLE, load


class Case(NamedTuple):
    source: str
    path: Path
    fact: str

    def copy(self, folder, change=lambda content: content, suffix=""):
        folder.mkdir()
        for file in self.path.iterdir() if self.path.is_dir() else [self.path]:
            (folder / (file.name + suffix)).write_bytes(change(file.read_bytes()))
        return folder


_USER_FACT = "/c/en/kettle {} /c/en/boiling_water"
CASES = [
    Case("wordnet", SAMPLE / "wordnet", "wn:penguin.n.01 IsA wn:bird.n.01"),
    Case("wordnet", DATA / "lexicon.xml", "test-01-n IsA test-02-n"),
    Case("conceptnet", SAMPLE / "conceptnet/assertions.csv", "/c/en/dog IsA /c/en/pet"),
    Case("atomic", SAMPLE / "atomic/v4_atomic_sample.csv", "at:personx_makes_tea xReact at:calm"),
    Case("atomic", DATA / "atomic2020.tsv", "/c/en/kettle UsedFor /c/en/boil_water"),
    Case("wikidata", SAMPLE / "wikidata/entities.json", "Q9000000001 IsA Q9000000003"),
    Case("wikidata", DATA / "truthy.nt", "Q3 PartOf Q1"),
    Case("wikidata", DATA / "wikidata-cs.tsv", "Q1 /r/IsA Q2"),
    Case("visualgenome", SAMPLE / "visualgenome", "wn:cat.n.01 LocatedNear wn:bed.n.01"),
    Case("visualgenome", DATA / "relationships.json", "wn:kettle.n.01 LocatedNear /c/en/stove"),
    Case("visualgenome", DATA / "region_graphs.json", "/c/en/kettle LocatedNear /c/en/stove"),
    Case("visualgenome", DATA / "attributes.json", "/c/en/kettle MayHaveProperty /c/en/shiny"),
    Case("cskg", DATA / "cskg.tsv", "at:personx_naps at:xReact at:rested"),
    Case("triples", DATA / "facts.csv", "/c/en/café IsA /c/en/shop"),
    Case("triples", DATA / "facts.tsv", _USER_FACT.format("UsedFor")),
    Case("triples", DATA / "facts.jsonl", _USER_FACT.format("used_for")),
    Case("triples", DATA / "facts.ttl", _USER_FACT.format("usedFor")),
]


@pytest.fixture(params=CASES, ids=lambda case: f"{case.source}-{case.path.name}")
def case(request):
    return request.param


def test_every_source_of_facts_in_files_has_a_case():
    assert {case.source for case in CASES} == set(SOURCES) - {*COPIES, "ili"}


def test_reads_its_facts_and_describes_their_ends(case):
    loaded = load(case.source, case.path)
    assert tuple(case.fact.split()) in loaded.facts
    assert {*loaded.statements["head"], *loaded.statements["tail"]} <= set(loaded.nodes["id"])
    assert all(label and label == label.lower().strip() for label in loaded.nodes["label"])
    assert set(loaded.nodes["kind"]) <= {"term", "sense", "event"}


def test_a_second_copy_adds_only_dropped_rows(case, tmp_path):
    once = load(case.source, case.path).report
    twice = load(case.source, case.path, case.copy(tmp_path / "copy")).report
    assert (twice.read, twice.kept) == (2 * once.read, once.kept)
    assert twice.read == twice.kept + sum(twice.dropped.values())


@pytest.mark.parametrize(("suffix", "codec"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma)])
def test_compressed(case, tmp_path, suffix, codec):
    packed = case.copy(tmp_path / "packed", codec.compress, suffix)
    assert load(case.source, packed).facts == load(case.source, case.path).facts


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_inside_an_archive(case, tmp_path, kind):
    case.copy(tmp_path / "release")
    (tmp_path / "release/README.txt").write_text("Not data.")
    archive = Path(shutil.make_archive(tmp_path / "data", kind, tmp_path, "release"))
    assert load(case.source, archive).facts == load(case.source, case.path).facts


def test_saved_on_windows(case, tmp_path):
    saved = case.copy(tmp_path / "saved", lambda content: content.replace(b"\n", b"\r\n"))
    assert load(case.source, saved).facts == load(case.source, case.path).facts


@pytest.mark.parametrize("lost_bytes", [4, 30])
def test_a_cut_off_stream_stops_it(case, tmp_path, lost_bytes):
    cut = case.copy(tmp_path / "cut", lambda content: gzip.compress(content)[:-lost_bytes], ".gz")
    with pytest.raises(LoadError, match=r"cut/.*\.gz.* cut off"):
        load(case.source, cut)


def test_an_empty_file_stops_it(case, tmp_path):
    with pytest.raises(LoadError, match=r"void/.* is empty"):
        load(case.source, case.copy(tmp_path / "void", lambda content: b""))


def test_a_file_of_another_source_stops_it(case):
    # A KGTK edge file is a table of facts whoever made it, and ATOMIC-2020 is one too.
    also_reads = {"cskg": {"wikidata-cs.tsv"}}
    also_reads["triples"] = {"wikidata-cs.tsv", "cskg.tsv", "atomic2020.tsv", "truthy.nt"}
    for other in CASES:
        fits = other.source == case.source or other.path.name in also_reads.get(case.source, ())
        if not fits:
            with pytest.raises(LoadError, match=other.path.name):
                load(case.source, other.path)
