"""What Python programs hand the library: NumPy scalars, data frames, and models to pickle."""

import pickle

import numpy as np
import pyarrow
import pytest

import ngramd
from ngramd import InvalidInput, UnreadableFile
from tests.corpora import ZIPF, train


def test_numpy_scalars_are_numbers():
    def ask(whole, real):
        smoothing = {"name": "lidstone", "k": real(0.5)}
        model = ngramd.mix([(ZIPF.model.using(smoothing, whole(2)), real(0.25))] * 4)
        return (
            model.next("the", whole(3)),
            model.score(["the zzq"], oov_penalty=real(2)).log10_probability.tolist(),
            model.generate(count=whole(2), temperature=real(0.5), seed=whole(1)),
        )

    assert ask(np.int16, np.float32) == ask(int, float)


@pytest.mark.parametrize(
    "query", ["score", "perplexity", "document_perplexities", "probability", "tune"]
)
def test_a_table_is_refused_and_not_read_as_its_column_names(query):
    for table in {"text": ["the"]}, pyarrow.table({"text": ["the"]}):
        with pytest.raises(InvalidInput, match="pass one column"):
            getattr(ZIPF.model, query)(table)


def test_an_array_of_sentences_is_a_batch():
    sentences = ["the w5", "w7 ,"]
    assert ZIPF.model.perplexity(np.array(sentences)) == ZIPF.model.perplexity(sentences)


def test_models_and_mixtures_are_pickled_by_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = train(ZIPF.sentences, order=3, output="zipf.ngram").using("katz", 2)
    mixture = ngramd.mix([(model, 0.3), (model.using("laplace"), 0.7)])
    pickled = pickle.dumps([model, mixture])
    assert len(pickled) < 1000
    monkeypatch.chdir("/")
    assert [copy.next("the") for copy in pickle.loads(pickled)] == [
        model.next("the"),
        mixture.next("the"),
    ]
    train(["another text"], order=3, output=tmp_path / "zipf.ngram", force=True)
    with pytest.raises(UnreadableFile, match="no longer the model"):
        pickle.loads(pickled)


def test_a_model_with_no_file_says_why_it_cannot_be_pickled():
    with pytest.raises(InvalidInput, match="has no file"):
        pickle.dumps(ZIPF.model)
