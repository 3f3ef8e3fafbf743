"""What holds of every Cypher store."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from kgengine import QueryError, relations
from support import column

SLOW = "MATCH (a), (b), (c), (d) WHERE a.id + b.id + c.id + d.id = 'x' RETURN count(*)"


@pytest.fixture(params=["embedded", "neo4j"])
def store(request, sample):
    return sample if request.param == "embedded" else request.getfixturevalue("on_server")(sample)


def test_nodes_and_edges_have_the_schema(store):
    (row,) = store.query("MATCH (n {id: 'wn:car.n.01'})-[r:IsA]->() RETURN n, r")
    assert row["n"] == {
        "id": "wn:car.n.01",
        "label": "car",
        "aliases": ["automobile"],
        "kind": "sense",
        "lang": "en",
        "pos": "n",
        "gloss": "a road vehicle with four wheels and an engine",
        "source": "wordnet",
    }
    assert (
        row["r"].items()
        >= {
            "id": "wn:car.n.01 IsA wn:vehicle.n.01",
            "head": "wn:car.n.01",
            "relation": "IsA",
            "tail": "wn:vehicle.n.01",
            "weight": 0.9,
            "dimension": "taxonomic",
            "sentence": None,
        }.items()
    )


def test_a_path_has_its_nodes_and_its_edges_as_stored(store):
    query = "MATCH p = ({id: 'wn:animal.n.01'})<-[r:IsA*2]-({label: 'owl'}) RETURN p, r"
    ((path, edges),) = store.query(query).rows
    assert [node["label"] for node in path["nodes"]] == ["animal", "bird", "owl"]
    assert [edge["head"] for edge in path["edges"]] == ["wn:bird.n.01", "wn:owl.n.01"]
    assert edges == path["edges"]


def test_counts_match_info(store, sample):
    counted = store.query("MATCH (:Concept)-[r]->() RETURN type(r), count(*)")
    assert dict(counted.rows) == sample.info()["relations"]
    assert counted.columns == ["type(r)", "count(*)"]


def test_every_known_relation_can_be_queried(store, sample):
    query = f"MATCH ()-[r:{'|'.join(relations.known_relations())}]->() RETURN count(r)"
    assert column(store, query) == [sample.info()["edges"]]


def test_what_is_not_matched_is_null(store):
    query = "MATCH (n {id: '/c/en/dog'}) OPTIONAL MATCH (n)-[r:MadeOf]->(m) RETURN r, m"
    assert store.query(query).rows == [[None, None]]


def test_parameters_stay_values_and_are_never_stale(store):
    for word in ("knife", "' OR 1=1 DELETE n //", "spoon"):
        found = column(store, "MATCH (n {label: $w, kind: 'term'}) RETURN n.label", w=word)
        assert found == ([word] if word.isalpha() else [])
    assert column(store, "MATCH (n) WHERE n.id IN $ids RETURN n", ids=[]) == []


def test_a_large_result_is_whole(store):
    result = store.query("UNWIND range(1, 30000) AS n RETURN n, [toString(n)] AS text")
    assert (len(result), result[-1]) == (30000, {"n": 30000, "text": ["30000"]})
    assert result.to_arrow().column_names == ["n", "text"]


@pytest.mark.parametrize(
    "query",
    [
        "CREATE (:Concept {id: 'x'})",
        "MATCH (n) SET n.label = 'x'",
        "MATCH (n) DETACH DELETE n",
        "match (n) /* **/ delete n /* */",
        "WITH 1 AS a MERGE (:Concept {id: 'x'})",
        "MATCH (n) WHERE 1 = 1SET n.label = 'x'",
        "RETURN 1; DROP TABLE IsA",
        "LOAD FROM '{file}' RETURN *",
        "WITH 1 AS a LOAD CSV FROM 'file://{file}' AS line RETURN line",
        "WITH '\\\\' AS a LOAD FROM '{file}' RETURN * //'",
        "COPY (MATCH (n) RETURN n.id) TO '{file}'",
        "EXPORT DATABASE '{file}.d'",
        "ATTACH '{file}' AS other (dbtype lbug)",
        "LOAD EXTENSION '{file}'",
        "CALL timeout=0",
        "UNWIND [1] AS a CALL read_csv_serial('{file}') RETURN *",
        "SHOW USERS",
        "CALL db.clearQueryCaches()",
        "USE system RETURN 1",
        "RETURN apoc.cypher.runFirstColumnSingle('RETURN 1', {})",
        "RETURN `apoc.text`.join(['a'], '')",
    ],
)
def test_only_reading_the_graph_is_allowed(store, tmp_path, query):
    file = tmp_path / "private.csv"
    file.write_text("secret\n")
    with pytest.raises(QueryError, match=r"only read|one query at a time"):
        store.query(query.replace("{file}", str(file)))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["secret\n"]


def test_forbidden_words_are_fine_as_text_and_names(store):
    query = "// delete\nWITH {set: 'CREATE; call'} AS m RETURN m.set AS `load` ;"
    assert list(store.query(query)) == [{"load": "CREATE; call"}]


def test_the_time_limit_holds_and_the_store_goes_on(store):
    with pytest.raises(QueryError, match=r"stopped after 0\.3 seconds"):
        store.query(SLOW, timeout=0.3)
    assert column(store, "RETURN 1") == [1]


def test_threads_get_their_own_rows(store):
    with ThreadPoolExecutor(3) as pool:
        got = pool.map(lambda n: column(store, "RETURN $n", n=n), range(30))
    assert list(got) == [[n] for n in range(30)]


@pytest.mark.parametrize(
    ("query", "message", "place"),
    [
        ("MATCH ()-[:UsedFr]->() RETURN 1", "Did you mean UsedFor", "Line 1, column 12"),
        ("MATCH ()\n-[r:IsA|at_location*1..2]->() RETURN 1", "mean AtLocation", "Line 2, column 9"),
        ("MATCH (n) // any\n  RETRUN n", "not valid Cypher", "Line 2, column 3"),
        ("RETURN '\\u0027 LOAD CSV'", "Write the character itself", "column 8"),
        ("RETURN $word", "--param word=", "column 8"),
        ("RETURN 'open", "never closed", "column 8"),
        ("RETURN 1 AS a, 2 AS a", "Two columns", "column 21"),
        ("RETURN " + "(" * 60 + "1" + ")" * 60, "nested", "column 58"),
    ],
)
def test_errors_show_the_place_and_the_cure(store, query, message, place):
    with pytest.raises(QueryError, match=message) as failure:
        store.query(query)
    assert place in str(failure.value)
