import csv
import io
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgengine import InputError
from kgengine.datasets.files import DEV, TRAIN, read_data
from support import write

OPTIONS = [["bread", "stone", "iron"], ["sand", "glass", "rice"]]
TABLE = (
    "question,option1,option2,option3,answer\nEat?,bread,stone,iron,{}\nCook?,sand,glass,rice,{}\n"
)


def read(folder, text, name="data.csv", labels=None):
    file = write(folder / "answers.txt", labels) if labels else None
    return read_data(write(folder / name, text), DEV, file).questions


def lines(*records):
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize(
    ("path", "split", "count", "task", "right"),
    [
        ("comve/dev/subtaskA_dev_data.csv", DEV, 997, "check", "You can use detergent"),
        ("comve/dev/subtaskB_dev_data.csv", DEV, 997, "explain", "Detergent isn't a hair"),
        ("comve/dev/subtaskC_dev_data.csv", DEV, 997, "explain", "Detergent isn't a hair"),
        ("comve/train/subtaskA_data_all.csv", TRAIN, 10_000, "check", "He drinks apple."),
        ("comve/trial/taskB_trial_data.csv", TRAIN, 2021, "explain", "no one eats stones"),
        ("comve/trial/taskC_trial_data.csv", TRAIN, 2021, "explain", "no one eats stones"),
        ("commonsenseqa", DEV, 1221, "ask", "complete job"),
        ("openbookqa", TRAIN, 4957, "ask", "the mountains seem smaller"),
        ("socialiqa", DEV, 1954, "ask", "sympathetic"),
        ("piqa", DEV, 1838, "ask", "finish, woodgrain"),
        ("winogrande", DEV, 1267, "ask", "Sarah"),
        ("anli", DEV, 1532, "ask", "It stormed"),
    ],
)
def test_benchmarks_as_published(shared, path, split, count, task, right):
    questions = read_data(shared / "qa" / path, split).questions
    second = questions[1]
    assert (len(questions), second.task) == (count, task)
    assert (second.references[0] if second.is_written else second.options[second.label]).startswith(
        right
    )


@pytest.mark.parametrize(
    "text",
    [
        TABLE.format("A", "c"),
        TABLE.format(1, 3),
        TABLE.format(0, 2),
        TABLE.format("1.0", "3.0"),
        TABLE.format("Bread", "rice "),
        "\ufeffMy questions\r\n\r\n" + TABLE.format("A", "C").replace("\n", ",\r\n"),
        TABLE.format("A", "C").replace(",", ";").replace("option", "Option "),
        TABLE.format("A", "C").replace("option1,option2,option3", "A,B,C").replace(",", "\t"),
        'label,question,options\n0,Eat?,"[""bread"",""stone"",""iron""]"\n'
        '2,Cook?,"[""sand"",""glass"",""rice""]"',
        lines(
            {"question": "Eat?", "options": OPTIONS[0], "label": 0},
            {"Question": "Cook?", "Choices": OPTIONS[1], "Answer": "rice"},
        ),
        lines(
            *(
                {
                    "question": text,
                    "choices": {"label": [*"ABC"], "text": options},
                    "answerKey": key,
                }
                for text, options, key in zip(("Eat?", "Cook?"), OPTIONS, "AC", strict=True)
            )
        ),
    ],
)
def test_a_users_own_file(tmp_path, text):
    assert [(q.text, q.options, q.label) for q in read(tmp_path, text)] == [
        ("Eat?", OPTIONS[0], 0),
        ("Cook?", OPTIONS[1], 2),
    ]


@given(st.lists(st.text(min_size=1).map(str.strip).filter(bool), min_size=3, max_size=6))
def test_any_text_survives_a_table(tmp_path_factory, cells):
    table, (text, *options) = io.StringIO(), cells
    header = ["question", *(f"choice{at}" for at in range(len(options))), "label"]
    csv.writer(table).writerows([header, [text, *options, 1]])
    (question,) = read(tmp_path_factory.mktemp("table"), table.getvalue())
    assert (question.text, question.options, question.label) == (text, options, 1)


def test_labels_in_a_file_of_their_own(tmp_path):
    pairs = "id,sent0,sent1\n7,Ice is hot.,Ice is cold.\n9,Fish swim.,Fish walk.\n"
    for labels in ("9,1\n7,0\n", "Answers\nid;answer\n7;0\n9;1", "0\n\n1\n"):
        assert [question.label for question in read(tmp_path, pairs, labels=labels)] == [0, 1]
    for labels, message in ("7,0", "no answer for id 9"), ("0", "1 labels for 2 questions"):
        with pytest.raises(InputError, match=message):
            read(tmp_path, pairs, labels=labels)


def test_an_archive_as_it_is_downloaded(tmp_path):
    write(tmp_path / "set/dev.jsonl", lines({"goal": "Eat", "sol1": "iron", "sol2": "rice"}))
    write(tmp_path / "set/dev-labels.lst", "1\n")
    write(tmp_path / "set/train.jsonl", "{}")
    archive = shutil.make_archive(tmp_path / "archive", "zip", tmp_path / "set")
    assert read_data(archive, DEV).questions[0].label == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.format(1, 2), "whether the first option is 0 or 1"),
        (TABLE.format(0, 3), "whether the first option is 0 or 1"),
        (TABLE.format("A", "F"), r"line 3: no right answer is marked \('F' is none"),
        (TABLE.format("A", ""), "line 3: no right answer is marked"),
        (TABLE.format("A", "C,more"), "line 3: 6 cells where 5"),
        (TABLE.format("A", "C").replace("glass", ""), "line 3: .* has an empty option"),
        (TABLE.replace("option2", "option1"), "two columns named option1"),
        (TABLE.partition("\n")[0], "holds no questions"),
        ("Eat?,bread,stone,A", "no header"),
        ("question,option1,option2,answer\n2+1?,2,1,1\n1+1?,1,2,2", "text or its number"),
        ('[{"question": "Eat?"}]', "line 1: not a record"),
        ('{"question": "Eat?", "options": [1, 2], "label": 0}', "line 1: not a question"),
        ('{"question": ' + "[" * 100_000, "line 1"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
