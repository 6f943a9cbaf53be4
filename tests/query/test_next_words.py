import itertools
import math

import pytest
from pytest import approx

import ngramd
from ngramd import InvalidInput
from tests.corpora import CASES, COUNT_METHODS, PRUNED_ZIPF, WIDE, ZIPF, train

# Under these, a word seen once keeps more of its count than one seen two or three times.
ODD_DISCOUNTS = {"name": "modified_kneser_ney", "discounts": [0.01, 2, 3]}
FLAT = {"name": "interpolation", "weights": [0, 0, 0, 1]}


class DictCache(dict):
    hits = 0

    def fetch(self, key, compute):
        self.hits += key in self
        if key not in self:
            self[key] = compute()
        return self[key]


@pytest.fixture(scope="module")
def model():
    text = ["We saw London .", "we saw lochs", "We saw London , too", "I saw Éire", "Lochs froze"]
    return train(text, order=3, tokenizer="words")


def names(result):
    return [word.word for word in result.words]


def check_heads(model, context, sizes, prefixes):
    everything = model.next(context, k=None, bos=False).words
    ranking = [(-word.probability, word.word.encode()) for word in everything]
    assert ranking == sorted(ranking)
    for prefix, words_only in prefixes:
        hidden = ("<unk>", "</s>", ",", ".") if words_only else ("<unk>",)
        wanted = [w for w in everything if w.word.startswith(prefix) and w.word not in hidden]
        for k in sizes:
            found = model.next(context, k, bos=False, prefix=prefix, words_only=words_only)
            assert found.words == wanted[:k], (context, k, prefix, words_only)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_best_words_are_the_head_of_the_whole_list(case):
    prefixes = [("", False), ("", True), ("a", False), ("w1", False), ("w25", True), ("<", False)]
    for smoothing in [*COUNT_METHODS, ODD_DISCOUNTS]:
        for context in case.contexts[::4] if case is not WIDE else case.contexts:
            check_heads(case.model.using(smoothing), context, (1, 3, 40), prefixes)


@pytest.mark.parametrize("smoothing", [None, "mle", "good_turing", ODD_DISCOUNTS, FLAT], ids=str)
def test_long_lists_keep_the_order_of_ties(smoothing):
    for context in (["over4096"], ["over16"], ["never-seen"]):
        check_heads(WIDE.model.using(smoothing), context, (300, 1000, 1001, 10**30), [("", False)])


@pytest.mark.parametrize(
    "smoothing", [None, "mle", "katz", "stupid_backoff", ODD_DISCOUNTS], ids=str
)
def test_a_mixture_s_best_words_are_the_head_of_its_whole_list(smoothing):
    parts = [(ZIPF.model, 0.6), (WIDE.model, 0.3), (train(["the owls w7 ."], order=2), 0.1)]
    mixture = ngramd.mix(parts).using(smoothing)
    prefixes = [("", False), ("", True), ("w1", False), ("ow", False), ("zz", False)]
    for context in ([], ["the"], ["<s>", "over256"], ["the", "owls"], ["never-seen"]):
        check_heads(mixture, context, (1, 10, 100), prefixes)


@pytest.mark.parametrize("case", [PRUNED_ZIPF, WIDE], ids=str)
@pytest.mark.parametrize("method", COUNT_METHODS)
def test_next_words_agree_with_scores(case, method):
    model = case.model.using(method)
    for context in ([], ["the"], ["over4096"], case.sentences[0]):
        words = model.next(context, k=30).words
        scored = model.score([[*context, word.word] for word in words], eos=False, detail=True)
        expected = [terms[-1]["log10_probability"] for terms in scored.terms]
        assert [word.log10_probability for word in words] == approx(expected, rel=1e-12)


def test_a_cached_answer_equals_a_computed_one():
    cache = DictCache()
    models = [
        ZIPF.model,
        ZIPF.model.using(order=2),
        PRUNED_ZIPF.model,
        *(ZIPF.model.using(method) for method in ("katz", "laplace", "stupid_backoff")),
        *(ZIPF.model.using({"name": "lidstone", "k": k}) for k in (0.1, 0.2)),
        *(ngramd.mix([(ZIPF.model, w), (WIDE.model, 1 - w)]) for w in (0.5, 0.25)),
    ]
    contexts = ["", "the", "the ,", "zzq the", "zzq zzq the", "w5 the", "zzq"]
    filters = [{}, {"k": 3}, {"prefix": "w1"}, {"words_only": True}, {"bos": False}]
    for model, context, options in [*itertools.product(models, contexts, filters)] * 2:
        cached, computed = (model.next(context, cache=c, **options) for c in (cache, None))
        assert (cached.words, cached.context) == (computed.words, computed.context)
    assert cache.hits >= len(cache) > 100


def test_cache_keys_hold_no_text(model):
    cache = DictCache()
    model.next("confidential saw", prefix="lond", cache=cache)
    (key,) = cache
    assert not any(text in key for text in ("confidential", "saw", "lond"))


def test_words_come_with_their_usual_spelling(model):
    result = model.next("Yesterday WE saw", k=2)
    assert [(w.word, w.display) for w in result.words] == [("london", "London"), ("lochs", "lochs")]
    assert result.context == ["we", "saw"]
    assert result.remaining_probability == approx(1 - sum(w.probability for w in result.words))


def test_a_prefix_is_folded_and_does_not_renormalise(model):
    everything = {word.word: word for word in model.next("we saw", k=None).words}
    assert model.next("we saw", prefix="LO").words == [everything["london"], everything["lochs"]]
    assert model.next("we saw", prefix="E\u0301").words == [everything["éire"]]
    nothing = model.next("we saw", prefix="xyz")
    assert (nothing.words, nothing.remaining_probability) == ([], 1)


def test_the_unknown_word_is_listed_only_in_the_whole_list(model):
    everything = model.next("we", k=None)
    assert set(names(everything)) - set(names(model.next("we", k=1000))) == {"<unk>"}
    assert "<s>" not in names(everything)
    assert everything.remaining_probability == approx(0, abs=1e-12)
    assert math.fsum(word.probability for word in everything.words) == approx(1)


def test_words_only_hides_punctuation_and_markers(model):
    hidden = set(names(model.next(k=None))) - set(names(model.next(k=None, words_only=True)))
    assert hidden == {".", ",", "</s>", "<unk>"}


def test_prose_uses_the_last_sentence(model):
    assert model.next("Lochs froze. We", prose=True) == model.next("we")
    assert model.next("Lochs froze. We").context == [".", "we"]
    assert model.next("zzq").context == ["<s>", "zzq"]


@pytest.mark.parametrize(
    ("field", "value"),
    [("k", 0), ("k", 2.5), ("k", True), ("prefix", 7), ("prefix", "\ud800"), ("context", None)],
)
def test_bad_arguments_are_refused(model, field, value):
    with pytest.raises(InvalidInput) as refusal:
        model.next(**{field: value})
    assert refusal.value.field == field
