import math
import random

import numpy as np
import pytest
from pytest import approx

from ngramd import InvalidInput, OutOfRoom, UnreadableFile
from tests.corpora import (
    COUNT_METHODS,
    PROBABILITY_METHODS,
    TINY_CASES,
    ZIPF,
    assert_same_distribution,
    next_distribution,
    train,
)
from tests.oracle import Oracle, count_ngrams

NEED_RARE_NGRAMS = {"good_turing", "katz", "kneser_ney", "modified_kneser_ney"}


@pytest.fixture
def from_counts(tmp_path):
    """Trains on the text of a count file, or on a dict of n-grams."""

    def train_on(rows, **options):
        if not isinstance(rows, str):
            rows = "".join(f"{' '.join(ngram)}\t{count}\n" for ngram, count in rows.items())
        (tmp_path / "counts.txt").write_text(rows, encoding="utf-8")
        return train(files=tmp_path / "counts.txt", counts=True, **options)

    return train_on


def assert_same_scores(found, expected, sentences):
    text = [sentence[::step] for sentence in sentences[:200] for step in (1, -1)]
    for method in found.info()["smoothings"]:
        np.testing.assert_allclose(
            found.score(text, smoothing=method).log10_probability,
            expected.score(text, smoothing=method).log10_probability,
            rtol=1e-10,
            err_msg=method,
        )


def assert_sums_to_one(model, contexts):
    for method in set(model.info()["smoothings"]) & set(PROBABILITY_METHODS):
        for context in contexts:
            found = next_distribution(model.using(method), context).values()
            assert math.fsum(found) == approx(1, abs=1e-9), (method, context)
            assert min(found) > 0, (method, context)


@pytest.mark.parametrize("case", [*TINY_CASES[:8], ZIPF], ids=str)
def test_complete_counts_score_as_their_text_does(from_counts, case):
    model = from_counts(case.counts, prune=case.prune)
    assert_same_scores(model, case.model, case.sentences)


def test_complete_counts_offer_every_method_at_any_order(from_counts):
    model = from_counts(ZIPF.counts, order=2)
    assert model.info()["smoothings"] == COUNT_METHODS
    assert_same_scores(model, ZIPF.model.using(order=2), ZIPF.sentences)


def test_shorter_ngrams_are_derived_from_the_longest(from_counts):
    sentences = ZIPF.sentences[:300]
    trigrams = {g: count for g, count in count_ngrams(sentences, 3).items() if len(g) == 3}
    assert_same_scores(from_counts(trigrams), train(sentences, order=3), sentences)


def test_bigrams_without_markers_make_a_model_without_them(from_counts):
    model = from_counts("owls hunt\t3\nowls nap\t1\n")
    assert (model.order, model.info()["bos"], model.info()["eos"]) == (2, False, False)
    found = model.probability([("owls", "hunt"), ("", "owls"), ("", "hunt")], smoothing="mle")
    assert found.count.tolist() == [3, 4, 3]
    assert found.probability[0] == 3 / 4
    assert model.score(["owls hunt"]).tokens.tolist() == [2]
    assert_sums_to_one(model, ["", "owls", "hunt", "zzq"])
    with pytest.raises(InvalidInput, match="no </s> marker: set eos to false"):
        model.score(["owls hunt"], eos=True)


def test_the_description_says_which_orders_were_derived(from_counts):
    provenance = from_counts("owls\t9\nowls hunt mice now\t3\n").info()["provenance"]
    assert provenance["derived_orders"] == [2, 3]


def test_cut_off_counts_follow_the_formulas_that_they_support(from_counts):
    counts = {ngram: count for ngram, count in ZIPF.counts.items() if count > len(ngram)}
    model = from_counts(counts)
    assert set(model.info()["smoothings"]) == set(COUNT_METHODS) - NEED_RARE_NGRAMS
    for method in model.info()["smoothings"]:
        chosen = model.using(method)
        oracle = Oracle(counts, ZIPF.order, chosen.smoothing)
        for context in ZIPF.contexts:
            found = next_distribution(chosen, context)
            assert_same_distribution(found, oracle.distribution(context), f"{method} {context}")
    with pytest.raises(InvalidInput, match="left out"):
        model.using("kneser_ney")


@pytest.mark.parametrize("seed", range(30))
def test_counts_that_do_not_add_up_still_give_distributions(from_counts, seed):
    rng = random.Random(seed)
    words = ["a", "b", "<unk>", "c", "<s>", "</s>"][: rng.randint(2, 6)]
    lengths = rng.sample([1, 2, 3, 4], rng.randint(1, 3))
    counts = {("a",) * lengths[0]: 1}
    for _ in range(rng.randint(1, 60)):
        counts[tuple(rng.choices(words, k=rng.choice(lengths)))] = rng.choice([1, 1, 2, 3, 7, 90])
    model = from_counts(counts, prune=[] if seed % 3 else [1])
    assert_sums_to_one(model, [rng.choices(words, k=rng.randint(0, 3)) for _ in range(8)])


def test_a_context_s_count_is_its_own_or_its_children_s_whichever_is_larger(from_counts):
    model = from_counts("owls\t10\ncats\t2\nowls hunt\t4\ncats hunt\t3\ncats nap\t2\n")
    assert model.probability([("owls", "hunt"), ("cats", "hunt")]).context_count.tolist() == [10, 5]


def test_repeated_and_differently_cased_rows_are_summed(from_counts):
    model = from_counts(
        "owls hunt\t3\nOwls hunt\t2\nowls nap\t1\nowls hunt\t4\n", tokenizer="words"
    )
    assert model.probability([("owls", "hunt")]).count.tolist() == [9]


def test_counts_past_32_bits_are_exact(from_counts):
    counts = {("the", f"w{rank}"): 2**40 + 2**31 + rank for rank in range(40)}
    model = from_counts(counts)
    found = model.probability([(["the"], word) for _, word in counts])
    assert found.count.tolist() == list(counts.values())
    assert set(found.context_count.tolist()) == {sum(counts.values())}
    assert [word.word for word in model.next("the", k=3).words] == ["w39", "w38", "w37"]
    assert_sums_to_one(model, ["", "the"])


def test_counts_past_the_format_s_limit_are_refused(from_counts):
    with pytest.raises(OutOfRoom, match="more than a model can hold"):
        from_counts({("a",): 2**52, ("b",): 2**52})


def test_an_ngram_past_the_highest_order_is_refused(from_counts):
    with pytest.raises(UnreadableFile, match="highest order, 12"):
        from_counts({("a",) * 13: 1})
