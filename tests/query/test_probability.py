import pytest
from pytest import approx

from ngramd import InvalidInput
from tests.corpora import WIDE, ZIPF, scored_tokens, train


@pytest.fixture(scope="module")
def model():
    return train(["Owls hunt mice", "owls hunt", "cats hunt birds"], order=3, tokenizer="words")


def test_counts_and_matched_lengths(model):
    found = model.probability(
        [("owls hunt", "mice"), ("cats hunt", "mice"), ("", "hunt"), ("hunt", "voles")],
        smoothing="mle",
    )
    assert found.probability == approx([1 / 2, 0, 3 / 11, 0])
    assert 10**found.log10_probability == approx(found.probability)
    assert found.count.tolist() == [1, 0, 3, 0]
    assert found.context_count.tolist() == [2, 1, 11, 3]
    assert found.ngram_length.tolist() == [3, 2, 1, 1]
    assert found.oov.tolist() == [False, False, False, True]


def test_the_context_is_literal_and_may_hold_the_markers(model):
    queries = [("", "owls"), ("<s>", "OWLS"), ("owls hunt", "</s>"), (["<s>", "cats"], "hunt")]
    assert model.probability(queries, smoothing="mle").probability == approx(
        [2 / 11, 2 / 3, 1 / 2, 1]
    )


def test_the_start_marker_is_never_predicted(model):
    found = model.probability([("owls", "<s>"), ("owls", "zzq")])
    assert found.oov.all()
    assert found.probability[0] == found.probability[1]


def test_only_the_end_of_a_long_context_counts(model):
    found = model.probability([("cats " * size + "owls hunt", "mice") for size in (0, 254, 300)])
    assert len(set(found.probability)) == 1
    assert found.count.tolist() == [1, 1, 1]


def test_probabilities_agree_with_scores():
    sentence = [*ZIPF.sentences[0], "never-seen", *ZIPF.sentences[1]]
    words = ["<s>", *sentence, "</s>"]
    found = ZIPF.model.probability([(words[:at], words[at]) for at in range(1, len(words))])
    assert found.probability == approx(scored_tokens(ZIPF.model, [sentence]))


def test_every_ngram_is_found_with_its_count():
    counts = {ngram: count for ngram, count in WIDE.counts.items() if ngram != ("<s>",)}
    found = WIDE.model.probability([(ngram[:-1], ngram[-1]) for ngram in counts])
    assert found.count.tolist() == list(counts.values())
    assert found.ngram_length.tolist() == list(map(len, counts))


def test_no_queries_give_no_rows(model):
    assert len(model.probability([]).probability) == 0


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (("owls", "hunt mice"), "2 tokens"),
        (("owls", "hunt!"), "2 tokens"),
        (("owls", ""), "0 tokens"),
        (("owls", None), "must be a string"),
        (("owls", "\ud800"), "surrogate"),
        ((7, "hunt"), "string or a list"),
        (("owls",), "pair"),
    ],
)
def test_a_bad_query_is_refused(model, query, message):
    with pytest.raises(InvalidInput, match=message):
        model.probability([query])


def test_queries_may_be_an_iterator_but_not_strings():
    model = train(["a b", "a c"], order=2).using("mle")
    assert model.probability(zip("aa", "bc", strict=True)).probability.tolist() == [0.5, 0.5]
    with pytest.raises(InvalidInput, match="pair"):
        model.probability(["ab"])
