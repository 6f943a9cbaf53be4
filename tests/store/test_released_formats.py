"""A version 1 file must open, whole, in every later release.

No model is kept in the repository. version_1.json holds the description and a digest of the arrays
that the first release wrote for each kind of model, and its answers. The arrays are made again
here, and the digest shows that they are the same bytes. If a change to the trainer alters one, give
these tests another way to write it.
"""

import json
from pathlib import Path

import pytest
import xxhash
from pytest import approx

import ngramd
from ngramd.text.tokenizers import table
from tests.store import version_1

RELEASED = json.loads(Path(version_1.__file__).with_suffix(".json").read_text())


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("version-1")
    paths = {kind: folder / f"{kind}.ngram" for kind in version_1.KINDS}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table, "NEWEST_RULES", 1)
        for kind, path in paths.items():
            version_1.write(kind, path)
            _, arrays = version_1.read(path)
            assert version_1.digest(arrays) == RELEASED[kind]["digest"], kind
            path.write_bytes(version_1_file(RELEASED[kind]["description"], arrays))
    return paths


def version_1_file(description, arrays):
    start = version_1.PRELUDE.size
    data = bytes(start)
    for name, (offset, _) in description["arrays"].items():
        data = data.ljust(offset, b"\0") + arrays[name]
    rest = data[start:] + json.dumps(description).encode()
    fields = b"\x89NGRAMD\n", 1, len(data), start + len(rest), xxhash.xxh3_128_digest(rest)
    return version_1.PRELUDE.pack(*fields) + rest


@pytest.mark.parametrize("kind", version_1.KINDS)
def test_a_version_1_file_answers_as_it_did(files, kind):
    model, released = ngramd.load(files[kind]), RELEASED[kind]
    assert model.info()["format_version"] == 1
    assert model.fingerprint == released["description"]["fingerprint"]
    answers = version_1.answers(model)
    assert answers.pop("scores") == approx(released["scores"], rel=1e-12)
    assert answers == {name: released[name] for name in answers}


@pytest.mark.parametrize("kind", ["words", "pruned", "kana"])
@pytest.mark.parametrize("context", ["owls saw", "saw", "list", "voles"])
def test_katz_still_sums_to_one(files, kind, context):
    words = ngramd.load(files[kind]).next(context, None, smoothing="katz", bos=False).words
    assert sum(word.probability for word in words) == approx(1)


def test_as_a_base_it_keeps_its_rules(files):
    model = ngramd.train(["でコーヒーを"], base=files["kana"], language="ja")
    assert model.info()["format_version"] == 2
    assert model.probability([("", "でコーヒーを")]).count.tolist() == [2 + 1]


def test_tuning_keeps_its_rules(files, tmp_path):
    ngramd.load(files["kana"]).tune(["owls"], methods=["lidstone"], output=tmp_path / "t.ngram")
    assert ngramd.load(tmp_path / "t.ngram").tokenizer.split("コーヒー") == ["コーヒー"]


def test_it_mixes_with_a_new_model(files):
    old, new = ngramd.load(files["words"]), ngramd.train(version_1.TEXT, order=3, language="en")
    for parts in (old, new), (new, old):
        mixture = ngramd.mix([(part, 0.5) for part in parts])
        expected = old.score(["Owls saw 7"]).log10_probability
        assert mixture.score(["Ow\u00adls saw 7"]).log10_probability == approx(expected)
