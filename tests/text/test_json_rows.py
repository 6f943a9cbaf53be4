import json
import random

import numpy as np
import orjson
import pytest

from ngramd.text.json_rows import json_groups, json_lines, json_rows


def parsed(fragment):
    return json.loads(orjson.dumps(fragment))


@pytest.mark.parametrize("count", [0, 1, 300])
def test_any_text_stays_in_its_own_value(count):
    rng = random.Random(count)
    texts = ["".join(rng.choices('"\\,[]{}:\n\0é😀a ', k=rng.randrange(6))) for _ in range(count)]
    nested = [[{"text": text}, [text, []]] for text in texts]
    numbers = np.array([rng.choice([-1.5e-300, 2.0, 1 / 3]) for _ in texts])
    columns = {'a "long" näme': texts, "nested": nested, "number": numbers, "flag": numbers > 1}
    expected = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    assert parsed(json_rows(columns, count)) == expected
    *lines, rest = json_lines(columns, count).split(b"\n")
    assert (list(map(json.loads, lines)), rest) == (expected, b"")


def test_groups_may_be_empty_and_make_a_column():
    groups = json_groups({"n": np.arange(3)}, np.array([0, 2, 2, 3]))
    rows = parsed(json_rows({"items": groups}, 4))
    assert [row["items"] for row in rows] == [[], [{"n": 0}, {"n": 1}], [], [{"n": 2}]]
    assert parsed(json_groups({"n": []}, np.array([], np.int64))) == []


def test_what_json_lacks_is_null():
    assert parsed(json_rows({"x": np.array([-np.inf, np.nan])}, 2)) == [{"x": None}] * 2


def test_a_short_column_is_refused():
    with pytest.raises(ValueError, match="each row"):
        json_rows({"x": [1, 2], "y": [1]}, 2)


def test_no_columns_give_empty_objects():
    assert parsed(json_rows({}, 2)) == [{}, {}]
