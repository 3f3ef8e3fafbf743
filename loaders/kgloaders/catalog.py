"""What is known about each source before any of it is read."""

from dataclasses import dataclass

from kgloaders.errors import LoadError


@dataclass(frozen=True)
class Download:
    """A published file. Its addresses are tried in order."""

    name: str
    urls: tuple[str, ...]
    size: int | None = None
    sha256: str | None = None


@dataclass(frozen=True)
class Source:
    """A source of facts. Its loader is the module `kgloaders.<name>`."""

    name: str
    title: str
    licence: str
    trust: float
    """The weight of a fact that this source states once."""
    downloads: tuple[Download, ...] = ()


_INDEX = "https://raw.githubusercontent.com/globalwordnet/cili/master"
_VISUAL_GENOME = "https://homes.cs.washington.edu/~ranjay/visualgenome/data/dataset"

# Where several sources describe one node, the first in this order names it.
SOURCES = {
    source.name: source
    for source in (
        Source(
            "wordnet",
            "WordNet",
            "WordNet licence (Open English WordNet: also CC BY 4.0)",
            trust=0.9,
            downloads=(
                Download(
                    "WordNet-3.0.tar.gz",
                    ("https://wordnetcode.princeton.edu/3.0/WordNet-3.0.tar.gz",),
                    11_537_239,
                    "640db279c949a88f61f851dd54ebbb22d003f8b90b85267042ef85a3781d3a52",
                ),
            ),
        ),
        Source(
            "conceptnet",
            "ConceptNet",
            "CC BY-SA 4.0",
            trust=0.5,
            downloads=(
                Download(
                    "conceptnet-assertions-5.7.0.csv.gz",
                    (
                        "https://s3.amazonaws.com/conceptnet/downloads/2019/edges/"
                        "conceptnet-assertions-5.7.0.csv.gz",
                    ),
                    497_963_447,
                    "accd65fe94038584295574ddc26e1500c1919c8c4532bf771811cafd0948af7e",
                ),
            ),
        ),
        Source(
            "atomic",
            "ATOMIC",
            "CC BY",
            trust=0.5,
            downloads=(
                Download(
                    "atomic_data.tgz",
                    (
                        "https://maartensap.com/atomic/data/atomic_data.tgz",
                        "https://storage.googleapis.com/ai2-mosaic/public/atomic/v1.0/"
                        "atomic_data.tgz",
                    ),
                    19_083_782,
                ),
            ),
        ),
        Source(
            "wikidata",
            "Wikidata",
            "CC0",
            trust=0.7,
            downloads=(
                Download(
                    "wikidata-cs-20200504.tsv",
                    ("https://zenodo.org/record/3983030/files/wikidata-cs-20200504.tsv",),
                ),
            ),
        ),
        Source(
            "cskg",
            "CSKG",
            "CC BY-SA 4.0",
            trust=0.5,
            downloads=(
                Download(
                    "cskg.tsv.gz",
                    ("https://zenodo.org/records/4331372/files/cskg.tsv.gz",),
                    112_312_195,
                ),
            ),
        ),
        Source(
            "visualgenome",
            "Visual Genome",
            "CC BY 4.0",
            trust=0.1,
            downloads=(
                Download(
                    "scene_graphs.json.zip",
                    (f"{_VISUAL_GENOME}/scene_graphs.json.zip",),
                    114_018_504,
                ),
            ),
        ),
        Source("triples", "your own facts", "your own terms", trust=0.9),
        Source("neo4j", "a Neo4j server", "those of the sources pushed to it", trust=0.9),
        Source("subset", "part of another graph", "those of that graph's sources", trust=0.9),
        Source(
            "ili",
            "the interlingual index",
            "CC BY",
            trust=1,
            downloads=tuple(
                Download(name, (f"{_INDEX}/{name}",))
                for name in ("ili-map-pwn30.tab", "ili-map-pwn31.tab")
            ),
        ),
    )
}

MAIN_SOURCES = ("wordnet", "conceptnet", "atomic", "wikidata", "visualgenome")
OWN_SOURCES = ("triples", "neo4j")
"""They state the user's own facts."""
COPIES = ("neo4j", "subset")
"""They hold the finished edges of a graph, not raw statements, and read no files."""


def source_named(name: str) -> Source:
    try:
        return SOURCES[name.strip().lower()]
    except KeyError:
        # An address given without its `neo4j=` may hold a password.
        raise LoadError(
            f"There is no source called '{name.partition(':')[0]}'. Write SOURCE or SOURCE=PATH, "
            f"with one of: {', '.join(each for each in SOURCES if each != 'subset')}."
        ) from None
