"""Files from Sphinx's own writer must score as the ARPA files that they were made from."""

import pytest

import ngramd
from ngramd.errors import UnreadableFile
from tests.formats.backoff import BackoffModel
from tests.formats.binaries import WORDS, build_sphinx, random_arpa, random_sentences

pytest.importorskip("pocketsphinx")


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_scores_follow_the_backoff_formula(tmp_path, order):
    arpa = random_arpa(order)
    model = ngramd.import_model(build_sphinx(tmp_path, arpa), tmp_path / "model.ngram")
    sentences = random_sentences(1, 100, [*WORDS, "unknown"]) + random_sentences(0, 100)
    expected = list(map(BackoffModel(arpa).score, sentences))
    assert model.score(sentences).log10_probability == pytest.approx(expected, abs=1e-4)


def test_a_file_of_the_wrong_size_is_refused(tmp_path):
    binary = build_sphinx(tmp_path, random_arpa(3))
    content = binary.read_bytes()
    cases = [(content[:size], "truncated") for size in (19, 30, 5000, -2000, -1)]
    for changed, message in [*cases, (content + b"more", "damaged: its size")]:
        binary.write_bytes(changed)
        with pytest.raises(UnreadableFile, match=message):
            ngramd.import_model(binary, tmp_path / "model.ngram")
