"""The relation table, and the rule that turns any spelling of a relation into its name."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.resources import files

from kgengine.errors import BuildError

IS_A = "IsA"
INSTANCE_OF = "InstanceOf"
KINDS = (IS_A, INSTANCE_OF)
HAS_SENSE = "HasSense"
SAME_AS = "SameAs"
LINKS = (HAS_SENSE, SAME_AS)

MAX_RELATIONS = 1000
MAX_NAME_BYTES = 100
_NAMESPACE = re.compile(r"^(/r/|(at|mw|kg|fn|fe|st):)+", re.IGNORECASE)


@dataclass(frozen=True)
class Relation:
    name: str
    cskg: str
    sentence: str
    """A fact in words, with {head} and {tail}."""
    cues: str
    """Words that show that a question asks about this relation."""
    cues_for_head: str = ""
    """Words that show that a question names the tail, and asks for the head."""
    forms: list[str] = field(default_factory=list)
    """The grammatical forms that head and tail take in `questions` and `statements`."""
    questions: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    """The templates of `synth`. docs/training-sets.md explains them."""
    dimension: str = "rel-other"
    symmetric: bool = False
    opposite: str | None = None
    inherited: bool = False
    """What holds of a kind holds of its subkinds: it composes with an IsA before it."""
    incidental: bool = False
    """It often holds of only some of a kind, so it is inherited from narrow kinds alone."""
    transitive: bool = False
    """It composes with itself."""
    excluded_by: list[str] = field(default_factory=list)
    """A head cannot have two tails that one of these relations joins: hot and cold."""
    inverse: str | None = None
    """A fact of that relation, read from tail to head, is one of this relation."""
    vague: bool = False
    """It says little, so a path through it ranks lower."""
    aliases: list[str] = field(default_factory=list)

    @cached_property
    def negative(self) -> bool:
        return bool(re.match("Not[A-Z]|(Does|Do|Is|Can)Not|Never[A-Z]", self.name))


def spelled_out(name: str) -> str:
    words = re.sub(r"(?<=[a-z\d])(?=[A-Z])|_+", " ", name.removeprefix("dbpedia_"))
    return words.lower().strip()


def _from_name(name: str) -> Relation:
    words = spelled_out(name)
    return Relation(name, f"/r/{name}", f"{{head}} {words} {{tail}}", words)


@cache
def known_relations() -> dict[str, Relation]:
    table = tomllib.loads(files("kgengine").joinpath("relations.toml").read_text("utf-8"))
    relations = {
        name: replace(_from_name(name), **({"cues": ""} if "sentence" in row else {}) | row)
        for name, row in table.items()
    }
    for name, negated in relations.items():
        if negated.negative and negated.opposite:
            cues = relations[negated.opposite].cues
            relations[name] = replace(negated, cues=cues)
    return relations


def relation(name: str) -> Relation:
    """The table's entry. A user's own relation gets one made of its name."""
    return known_relations().get(name) or replace(_from_name(name), inherited=True)


def _key(spelling: str) -> str:
    return re.sub(r"[\W_]", "", _NAMESPACE.sub("", spelling.strip())).casefold()


@cache
def _known_spellings() -> dict[str, str]:
    return {
        _key(spelling): entry.name
        for entry in known_relations().values()
        for spelling in (entry.name, *entry.aliases)
    }


def known_name(spelling: str) -> str | None:
    """`UsedFor` for /r/UsedFor, used_for or 'is used for'."""
    spellings = _known_spellings()
    without_verb = re.sub(r"(?i)^\s*(is|are)[\s_]+", "", spelling)
    return spellings.get(_key(spelling)) or spellings.get(_key(without_verb))


def find_name(spelling: str, own_names: Iterable[str]) -> str | None:
    """The known relation, or the one of a graph's own, that a user means."""
    own = {_key(name): name for name in own_names}
    return known_name(spelling) or own.get(_key(spelling))


def resolve_names(spellings: Iterable[str]) -> dict[str, str]:
    """A name for each spelling. Those that differ only in case or spacing share one."""
    own: dict[str, str] = {}
    names = {}
    for spelling in sorted(spellings):
        name = known_name(spelling) or _own_name(spelling)
        names[spelling] = own.setdefault(_key(name), name)
    if len(own) > MAX_RELATIONS:
        raise BuildError(
            f"The facts use {len(own):,} different relations, and a graph holds at most "
            f"{MAX_RELATIONS:,}. Is the relation in the right column?"
        )
    return names


def _own_name(spelling: str) -> str:
    text = _NAMESPACE.sub("", spelling.strip())
    words = re.findall(r"\w+", text)
    name = text if words == [text] else "".join(word.capitalize() for word in words)
    if not name or name.startswith("_") or _key(name) == "concept":
        raise BuildError(
            f"{spelling!r} cannot be a relation: the Cypher store reserves that name. Rename it."
        )
    if len(name.encode()) > MAX_NAME_BYTES:
        raise BuildError(
            f"The relation {spelling[:40]!r}... is longer than {MAX_NAME_BYTES} bytes. "
            "Is the relation in the right column?"
        )
    return name
