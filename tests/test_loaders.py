"""What is particular to each published source."""

import json

import pytest

from kgloaders import lines
from kgloaders.errors import LoadError
from support import DATA, SAMPLE, assertion, load, write


@pytest.fixture
def multilingual(tmp_path):
    rows = [
        assertion("/c/en/dog/n/wn/animal", "IsA", "/c/en/pet", 2.5),
        assertion("/c/fr/chien", "Synonym", "/c/en/dog"),
        assertion("/c/fr/chien", "IsA", "/c/fr/animal"),
        assertion("/c/en/dog", "ExternalURL", "http://example.org/dog"),
        assertion("/c/en/dog", "RelatedTo", "/c/en/dog"),
        "a broken line\n",
    ]
    return write(tmp_path / "assertions.csv", "".join(rows))


def test_conceptnet_keeps_english_and_gives_reasons_for_the_rest(multilingual):
    loaded = load("conceptnet", multilingual)
    assert loaded.statements["weight"].to_list() == [2.5]
    assert loaded.node("/c/en/dog/n/wn/animal").items() >= {"kind": "sense", "pos": "n"}.items()
    reasons = {"other language": 2, "web address": 1, "self-loop": 1, "malformed row": 1}
    assert loaded.report.dropped == reasons


@pytest.mark.parametrize(("languages", "kept"), [(("fr",), 1), (("en", "fr"), 3), (("all",), 3)])
def test_conceptnet_in_other_languages(multilingual, languages, kept):
    loaded = load("conceptnet", multilingual, languages=languages)
    assert (loaded.report.kept, loaded.node("/c/fr/chien")["lang"]) == (kept, "fr")


@pytest.mark.parametrize("size", [1, 97, 1000])
def test_rows_survive_the_edges_of_blocks(monkeypatch, size):
    whole = load("conceptnet", SAMPLE / "conceptnet")
    monkeypatch.setattr(lines, "BLOCK_BYTES", size)
    assert load("conceptnet", SAMPLE / "conceptnet").statements.equals(whole.statements)


def test_a_plain_file_cut_inside_a_row_is_refused(tmp_path):
    text = (SAMPLE / "conceptnet/assertions.csv").read_text()
    with pytest.raises(LoadError, match="cut off in the middle of a row"):
        load("conceptnet", write(tmp_path / "cut.csv", text[:-9]))


def test_atomic_has_one_spelling_for_people_and_no_none():
    loaded = load("atomic", DATA / "atomic2020.tsv")
    assert ("at:personx_lends_persony_a____", "xIntent", "at:to_help_persony") in loaded.facts
    assert loaded.report.dropped == {"answer is 'none'": 1, "duplicate": 1, "empty cell": 1}


def test_atomics_archive_counts_each_fact_once(tmp_path):
    text = (SAMPLE / "atomic/v4_atomic_sample.csv").read_text()
    for part in ("all", "all_agg", "trn"):
        write(tmp_path / f"v4_atomic_{part}.csv", text)
    assert load("atomic", tmp_path).report.read == load("atomic", SAMPLE / "atomic").report.read


def test_wikidata_keeps_common_nouns_only():
    loaded = load("wikidata", DATA / "truthy.nt")
    assert loaded.facts == {("Q1", "IsA", "Q2"), ("Q3", "PartOf", "Q1")}
    assert loaded.node("Q1")["gloss"] == "pot seen in a café"


def test_wikidata_labels_join_across_files(tmp_path):
    rows = (DATA / "truthy.nt").read_text().splitlines(keepends=True)
    claims, labels = (
        write(tmp_path / f"{n}.nt", "".join(part)) for n, part in enumerate((rows[:4], rows[4:]))
    )
    alone = load("wikidata", claims)
    assert (alone.report.kept, len(alone.report.notices)) == (0, 1)
    assert load("wikidata", claims, labels).report.kept == 2


def test_the_head_of_a_dump_loads_with_a_notice_but_half_an_entity_does_not(tmp_path):
    head = "".join((SAMPLE / "wikidata/entities.json").read_text().splitlines(keepends=True)[:5])
    report = load("wikidata", write(tmp_path / "head.json", head)).report
    assert report.kept == 4
    assert "head of a dump, 4 entities" in report.notices[0]
    with pytest.raises(LoadError, match="line 5: not a whole entity"):
        load("wikidata", write(tmp_path / "half.json", head[:-20]))


def test_wikidata_takes_only_the_best_rank(tmp_path):
    def entity(number, label, *targets):
        claims = [
            {
                "rank": rank,
                "mainsnak": {"datavalue": {"value": {"entity-type": "item", "numeric-id": n}}},
            }
            for n, rank in targets
        ]
        record = {
            "id": f"Q{number}",
            "labels": {"en": {"value": label}},
            "claims": {"P279": claims},
        }
        return json.dumps(record) + "\n"

    dump = (
        entity(1, "whale", (2, "deprecated"), (3, "normal"))
        + entity(2, "fish")
        + entity(3, "mammal")
    )
    assert load("wikidata", write(tmp_path / "dump.json", dump)).facts == {("Q1", "IsA", "Q3")}


def test_visual_genome_counts_sightings_and_keeps_predicates():
    statements = load("visualgenome", DATA / "relationships.json").statements
    assert set(statements.select("head", "predicate", "weight").rows()) == {
        ("wn:kettle.n.01", "on", 2),
        ("/c/en/kettle", "near", 1),
    }


def test_visual_genome_tells_actions_from_qualities():
    assert ("/c/en/kettle", "CapableOf", "/c/en/steaming") in load(
        "visualgenome", DATA / "attributes.json"
    ).facts


def test_wordnet_keeps_lemmas_glosses_and_the_order_of_senses():
    loaded = load("wordnet", SAMPLE / "wordnet")
    assert loaded.node("wn:car.n.01")["aliases"] == ["automobile"]
    assert loaded.node("wn:bank.n.02")["gloss"] == "a business that keeps and lends money"
    assert ("wn:snore.v.01", "Entails", "wn:sleep.v.01") in loaded.facts


def test_only_wordnet_3_0_gets_its_names(tmp_path):
    for file in (SAMPLE / "wordnet").iterdir():
        write(tmp_path / file.name, file.read_text().replace("WordNet 3.0", "WordNet 3.1"))
    assert ("wn31:dog.n.01", "IsA", "wn31:mammal.n.01") in load("wordnet", tmp_path).facts


def test_cskg_credits_the_sources_that_it_names():
    loaded = load("cskg", DATA / "cskg.tsv")
    assert loaded.statements["source"].to_list() == ["conceptnet", "visualgenome|wordnet", "atomic"]
    assert loaded.node("wn:kettle.n.01")["aliases"] == ["boiler"]
