import math
import random

import numpy as np
import pytest

import ngramd

# P(b | a) = P(c | a) = 0.371429 and P(a | a) = 0.085714 under the default smoothing.
CORPUS = ["a b", "a c", "b c"]


@pytest.fixture(scope="module")
def tiny():
    return ngramd.train(CORPUS, order=2, tokenizer="whitespace")


def test_bayes_rule_by_hand(tiny):
    candidates = [{"text": "a", "log10_prior": 1}, "b"]
    [ranked] = tiny.rank([{"left": "a", "candidates": candidates}], eos=False)
    assert [(candidate.index, candidate.text) for candidate in ranked] == [(0, "a"), (1, "b")]
    assert ranked[0].posterior == pytest.approx(0.85714 / (0.85714 + 0.371429), rel=1e-5)
    assert ranked[1].log10_probability == pytest.approx(
        tiny.score(["a b"], eos=False).log10_probability[0]
    )


def test_the_score_weighs_the_whole_sentence(tiny):
    query = {"left": "a", "right": ["c"], "candidates": ["", "b", ["b", "a"], "b b b"]}
    [ranked] = tiny.rank([query], lm_weight=0.5, word_bonus=2)
    logs = tiny.score(["a c", "a b c", "a b a c", "a b b b c"]).log10_probability
    assert [candidate.index for candidate in ranked] == [3, 2, 1, 0]
    for candidate in ranked:
        assert candidate.log10_probability == pytest.approx(logs[candidate.index])
        assert candidate.score == pytest.approx(0.5 * logs[candidate.index] + 2 * candidate.index)


@pytest.mark.parametrize("order", [1, 2, 3, 5])
@pytest.mark.parametrize("smoothing", ["modified_kneser_ney", "mle", "laplace", "katz"])
def test_a_candidate_scores_as_its_whole_sentence_does(order, smoothing):
    rng = random.Random(order)
    model = ngramd.train([rng.choices("ab", k=9) for _ in range(300)], order=order)

    def words(most):
        tokens = ["a", "b", "new", "<s>", "</s>"]
        return rng.choices(tokens, [8, 8, 1, 2, 2], k=rng.choice([0, 1, rng.randint(0, most)]))

    queries = [
        {"left": words(12), "right": words(12), "candidates": [words(3) for _ in range(n % 5)]}
        for n in range(400)
    ]
    for bos, eos in (True, True), (True, False), (False, True), (False, False):
        options = {"smoothing": smoothing, "bos": bos, "eos": eos, "oov_penalty": 0.5}
        pairs = zip(queries, model.rank(queries, **options), strict=True)
        found = [(query, candidate) for query, ranked in pairs for candidate in ranked]
        wholes = [query["left"] + each.text + query["right"] for query, each in found]
        assert len(found) == 800
        assert [each.log10_probability for _, each in found] == pytest.approx(
            model.score(wholes, **options).log10_probability.tolist(), rel=1e-12
        )


def test_a_long_context_is_scored_once_for_all_its_candidates(tiny, monkeypatch):
    scored, probabilities = [], tiny.scorer.probabilities

    def counting(ids, history):
        scored.append(len(ids))
        return probabilities(ids, history)

    monkeypatch.setattr(tiny.scorer, "probabilities", counting)
    tiny.rank([{"candidates": ["a"] * 1000, "left": "a " * 100_000}])
    assert 100_000 < sum(scored) < 110_000


def test_a_huge_unknown_word_is_read_once_for_all_its_candidates(tiny):
    """Reading it again for each would take minutes."""
    ranked = tiny.rank([{"left": "x" * 10**7, "candidates": ["a"] * 10**5}], oov_penalty=1)
    expected = tiny.score(["x a"]).log10_probability[0] - 10**7
    assert abs(ranked.log10_probability - expected).max() < 1e-6


def test_no_queries_or_no_candidates(tiny):
    assert tiny.rank([]) == []
    assert tiny.rank([{"candidates": []}] * 2) == [[], []]


def test_batches_keep_their_order_and_ties_theirs(tiny):
    queries = [
        {"left": "a", "candidates": ["a", "c", "b"]},
        {"candidates": []},
        {"candidates": ["b"]},
    ]
    results = tiny.rank(queries, eos=False)
    assert [[candidate.index for candidate in ranked] for ranked in results] == [[1, 2, 0], [], [0]]
    assert results == [tiny.rank([query], eos=False)[0] for query in queries]


def test_parts_are_tokenised_alone():
    model = ngramd.train(["Owls hunt mice."], order=3)
    [[candidate]] = model.rank([{"left": "Owls", "right": "mice.", "candidates": ["hunt"]}])
    assert candidate.log10_probability == pytest.approx(
        model.score(["owls hunt mice ."]).log10_probability[0], rel=1e-12
    )


def test_an_unknown_word_does_not_win_because_unk_is_likely():
    model = ngramd.train(["the <unk> sleeps"] * 50 + ["the owl sleeps"], order=3)
    query = {"left": "the", "right": "sleeps", "candidates": ["olw", "owl"]}
    assert model.rank([query], oov_penalty=0)[0][0].text == "olw"
    assert model.rank([query])[0][0].text == "owl"


def test_zero_probabilities(tiny):
    some = {"left": "a", "candidates": ["a", "b"]}
    every = {"left": "c", "candidates": ["a", {"text": "b", "log10_prior": math.log10(3)}]}
    first, second = tiny.rank([some, every], smoothing="mle")
    assert [(c.text, c.posterior) for c in first] == [("b", 1), ("a", 0)]
    assert [(c.text, c.score) for c in second] == [("b", -math.inf), ("a", -math.inf)]
    assert second[0].posterior == pytest.approx(3 / 4)
    assert [c.posterior for c in tiny.rank([some], smoothing="mle", lm_weight=0)[0]] == [0.5, 0.5]


def test_numbers_may_be_numpys(tiny):
    candidates = [{"text": "b", "log10_prior": np.float32(-3)}, "c"]
    [ranked] = tiny.rank([{"left": "a", "candidates": candidates}], lm_weight=np.int64(0))
    assert [(each.text, each.score) for each in ranked] == [("c", 0), ("b", -3)]


def test_long_sentences_do_not_underflow(tiny):
    [ranked] = tiny.rank([{"left": "c a " * 2000, "candidates": ["b", "c"]}], eos=False)
    assert [candidate.posterior for candidate in ranked] == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("queries", ["a"]),
        ("queries", [{"left": "a"}]),
        ("queries", [{"candidates": "ab"}]),
        ("queries", [{"candidates": [3]}]),
        ("queries", [{"candidates": ["\ud800"]}]),
        ("queries", [{"candidates": ["a"], "context": "b"}]),
        ("queries", [{"candidates": [{"text": "a", "log10_prior": math.nan}]}]),
        ("lm_weight", -1),
        ("word_bonus", 10**400),
        ("oov_penalty", -1),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals(tiny, field, value):
    with pytest.raises(ngramd.InvalidInput) as refusal:
        tiny.rank(**{"queries": [{"candidates": ["a"]}], field: value})
    assert refusal.value.field == field
