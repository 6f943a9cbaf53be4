"""Files whose checksum is right, but whose description a faulty writer got wrong."""

import itertools

import pytest

import ngramd
from benchmarks.fuzzing.readers import rewritten
from ngramd import UnreadableFile
from ngramd.store.contents import ARRAY_TYPES
from ngramd.store.file import FileWriter, map_file
from ngramd.store.trie import LEVEL
from tests.corpora import train


@pytest.fixture(scope="module", params=["counts", "stored"])
def sound(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    model = train(["owls hunt mice", "cats hunt birds"], order=2, output=folder / "counts.ngram")
    model.export(folder / "model.arpa")
    ngramd.import_arpa(folder / "model.arpa", folder / "stored.ngram")
    return folder / f"{request.param}.ngram"


@pytest.fixture
def load_changed(sound, tmp_path):
    def load(change):
        (tmp_path / "faulty.ngram").unlink(missing_ok=True)
        (tmp_path / "faulty.ngram").write_bytes(rewritten(sound.read_bytes(), change))
        return ngramd.load(tmp_path / "faulty.ngram")

    return load


def test_a_file_that_is_rewritten_unchanged_opens(sound, load_changed):
    assert load_changed(lambda *_: None).fingerprint == ngramd.load(sound).fingerprint


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("order", order) for order in (0, 1, 3, 2.0, "2")],
        *[("ngrams", sizes) for sizes in ([8], [8, 9], [8, 8.0], None)],
        ("source", "web"),
        ("tokenizer", "bytes"),
        ("has_bos", 1),
        ("training_tokens", "8"),
        ("tuned", {"lidstone": 0.1}),
        ("default_smoothing", "best"),
        ("colour", "red"),
    ],
)
def test_a_wrong_field_is_refused(load_changed, field, value):
    with pytest.raises(UnreadableFile, match=r"faulty\.ngram is damaged"):
        load_changed(lambda description, _: description.update({field: value}))


def test_counts_are_not_taken_for_probabilities(load_changed):
    def swap(description, _):
        description["source"] = "text" if description["source"] == "arpa" else "arpa"

    with pytest.raises(UnreadableFile, match="does not fit its arrays"):
        load_changed(swap)


def test_any_wrong_number_in_the_levels_is_refused(load_changed):
    for n, cell, step in itertools.product(range(3), range(LEVEL.itemsize // 8), (1, 2, -2)):

        def change(_, levels, n=n, cell=cell, step=step):
            levels[n, cell] += step

        with pytest.raises(UnreadableFile, match="does not fit its arrays"):
            load_changed(change)


@pytest.mark.parametrize("extent", [[0, 64], [64, -1], [2**63, 0], [64.0, 8], ["64", 8]])
def test_a_misplaced_array_is_refused(load_changed, extent):
    with pytest.raises(UnreadableFile, match="not where its description puts them"):
        load_changed(lambda description, _: description["arrays"].update(links=extent))


def test_any_array_that_is_cut_short_is_refused(sound, tmp_path):
    arrays = ngramd.load(sound).contents.arrays
    for short in filter(lambda name: len(arrays[name]), ARRAY_TYPES):
        with (tmp_path / f"{short}.ngram").open("xb+") as file:
            writer = FileWriter(file)
            for name, array in arrays.items():
                writer.add(name, array[:-1] if name == short else array)
            writer.finish(map_file(sound).description)
        with pytest.raises(UnreadableFile, match="does not fit its arrays"):
            ngramd.load(tmp_path / f"{short}.ngram")
