"""Facts as RDF. A resource stands for its label, or else for the last part of its address."""

import re
from collections.abc import Iterator
from functools import cache
from urllib.parse import unquote
from xml.sax import SAXException

import polars as pl
from rdflib import OWL, RDF, RDFS, SKOS, Dataset, Graph, Literal, URIRef
from rdflib.exceptions import Error as RdfError
from rdflib.term import Node

from kgloaders import words
from kgloaders.errors import LoadError
from kgloaders.files import InputFile
from kgloaders.output import NODES, Output
from kgloaders.triples.fields import Fact

# JSON-LD is left out: its contexts make the parser fetch web addresses.
SYNTAXES = {
    ".ttl": "turtle",
    ".nt": "nt",
    ".n3": "turtle",
    ".nq": "nquads",
    ".trig": "trig",
    **dict.fromkeys((".rdf", ".owl", ".xml"), "xml"),
}

_LABELS = (RDFS.label, SKOS.prefLabel)
_GLOSSES = (RDFS.comment, SKOS.definition)
_RELATIONS: dict[Node, str] = {
    RDF.type: "IsA",
    RDFS.subClassOf: "IsA",
    SKOS.broader: "IsA",
    SKOS.related: "RelatedTo",
    OWL.sameAs: "Synonym",
    OWL.equivalentClass: "Synonym",
    OWL.disjointWith: "DistinctFrom",
}
# On some faults, rdflib's parsers fail with plain built-in errors.
_NOT_RDF = (RdfError, SyntaxError, SAXException, ValueError, LookupError, AssertionError, TypeError)
_VOCABULARIES = (str(RDF), str(RDFS), str(OWL), str(SKOS))


def facts(file: InputFile, syntax: str, output: Output) -> Iterator[Fact]:
    graph = _parse(file, syntax)
    lang = output.options.language_of_labels

    def texts(node: Node, *predicates: Node) -> list[str]:
        found = (value for p in predicates for value in sorted(graph.objects(node, p), key=str))
        return [str(value) for value in found if _is_text_in(value, lang)]

    @cache
    def name(node: Node) -> str | None:
        if isinstance(node, Literal):
            return str(node) if _is_text_in(node, lang) else None
        if concept := re.fullmatch(r"https?://(?:api\.)?conceptnet\.io(/c/.+)", str(node)):
            return unquote(concept[1])
        if labels := texts(node, *_LABELS):
            return labels[0]
        if isinstance(node, URIRef):
            return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _local_name(node))
        return None

    found, ends = [], set[Node]()
    for subject, predicate, value in graph:
        is_vocabulary = predicate in (RDF.type, RDFS.subClassOf) and str(value).startswith(
            _VOCABULARIES
        )
        if predicate in (*_LABELS, *_GLOSSES, SKOS.altLabel):
            reason = "label or description"
        elif is_vocabulary or predicate in (RDFS.domain, RDFS.range):
            reason = "schema statement"
        elif name(subject) is None or name(value) is None:
            reason = "blank node, or text in another language"
        else:
            relation = _RELATIONS.get(predicate) or _local_name(predicate)
            if not output.options.is_relation(relation):
                relation = next(iter(texts(predicate, *_LABELS)), relation)
            found.append(Fact(name(subject), relation, name(value)))
            ends.update((subject, value))
            continue
        output.read += 1
        output.drop(reason)

    described = sorted(
        (name(end), texts(end, SKOS.altLabel), next(iter(texts(end, *_GLOSSES)), ""))
        for end in ends
        if not str(name(end)).startswith("/c/")
    )
    schema = {name: NODES[name] for name in ("label", "aliases", "gloss")}
    nodes = pl.DataFrame(described, schema=schema, orient="row").select(
        words.label(pl.col("label")),
        pl.col("aliases").list.eval(words.label(pl.element())),
        pl.col("gloss").replace("", None),
    )
    output.add_nodes(words.as_terms(nodes, lang))
    return iter(sorted(found))


def _parse(file: InputFile, syntax: str) -> Graph:
    dataset = Dataset(default_union=True)
    with file.open_text() as text:
        content = text.read()
    try:
        dataset.parse(data=content, format=syntax)
    except _NOT_RDF as error:
        cause = " ".join(str(error).split())[:200]
        raise LoadError(f"{file} is cut off or is not valid RDF ({syntax}): {cause}") from error
    except RecursionError as error:
        raise LoadError(f"{file} is nested too deeply to read.") from error
    graph = Graph()
    graph += dataset.triples((None, None, None))
    return graph


def _is_text_in(value: Node, lang: str) -> bool:
    return isinstance(value, Literal) and (value.language or lang).partition("-")[0].lower() == lang


def _local_name(resource: Node) -> str:
    return unquote(re.split("[/#:]", str(resource).rstrip("/#"))[-1])
