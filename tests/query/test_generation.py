import math
from collections import Counter

import numpy as np
import pytest
from pytest import approx

import ngramd
from ngramd import InvalidInput
from ngramd.query.sampling import REJECTED, propose
from tests.corpora import COUNT_METHODS, WIDE, ZIPF, next_distribution, train, zipf_corpus


def test_a_seed_repeats_its_sentences():
    first, again, other = (ZIPF.model.generate(count=5, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert len({sentence.text for sentence in first}) == 5


@pytest.mark.parametrize("temperature", [0, 0.5, 1, 3])
def test_the_probability_is_the_model_s_own(temperature):
    for sentence in ZIPF.model.generate(count=8, max_tokens=6, temperature=temperature, seed=0):
        assert len(sentence.tokens) <= 6
        scores = ZIPF.model.score([sentence.tokens], eos=len(sentence.tokens) < 6)
        assert sentence.log10_probability == approx(scores.log10_probability[0])


@pytest.mark.parametrize("temperature", [1, 0.5])
@pytest.mark.parametrize("method", ["modified_kneser_ney", "katz", "laplace", "stupid_backoff"])
def test_words_are_drawn_as_often_as_they_are_likely(method, temperature):
    model, draws = train(["a b", "a b", "a c", "a <unk>", "d"], order=2).using(method), 2000
    weights = {w: p ** (1 / temperature) for w, p in next_distribution(model, "a").items()}
    del weights["<unk>"]
    sentences = model.generate("a", count=draws, max_tokens=1, temperature=temperature, seed=0)
    drawn = Counter(sentence.text or "</s>" for sentence in sentences)
    assert set(drawn) <= set(weights)
    for word, weight in weights.items():
        expected = draws * weight / sum(weights.values())
        assert abs(drawn[word] - expected) < 4 * math.sqrt(expected), word


@pytest.fixture(scope="module", params=[*COUNT_METHODS, "stored", "mixture"])
def wide_model(request, tmp_path_factory):
    if request.param == "stored":
        path = tmp_path_factory.mktemp("stored") / "wide.arpa"
        WIDE.model.export(path)
        return ngramd.import_arpa(path, path.with_suffix(".ngram"), tokenizer="whitespace")
    if request.param == "mixture":
        return ngramd.mix([(WIDE.model.using("katz"), 0.5), (train(["x y"], order=2), 0.5)])
    return WIDE.model.using(request.param)


@pytest.mark.parametrize("context", ["over4096", "the ,"])
def test_proposals_have_the_odds_of_the_whole_distribution(wide_model, context):
    scorer, random, draws = wide_model.scorer, np.random.default_rng(0), 1500
    ids = scorer.vocabulary.find(context.split())
    words, masses = zip(*(propose(scorer, ids, random) for _ in range(draws)), strict=True)
    expected = scorer.distribution(ids) / masses[0] * draws
    drawn = np.bincount([word for word in words if word != REJECTED], minlength=len(expected))
    assert drawn.sum() > draws / 10
    # Words are pooled both by their ids and by their probabilities, as most are too rare alone.
    for order in np.arange(len(expected)), expected.argsort():
        gaps = np.cumsum((drawn - expected)[order])
        assert np.abs(gaps).max() < 2 * math.sqrt(draws)


@pytest.mark.parametrize("temperature", [0, 1e-300])
def test_the_coldest_draw_follows_the_likeliest_words(temperature):
    model = train(["We saw London", "We saw London", "we left"], order=2, tokenizer="words")
    (sentence,) = model.generate("we", smoothing="witten_bell", temperature=temperature)
    assert (sentence.tokens, sentence.text) == (["saw", "london"], "saw London")


def test_characters_are_joined_without_spaces():
    model = train(["an owl"], order=3, tokenizer="characters")
    assert model.generate(smoothing="mle")[0].text == "an owl"


@pytest.mark.parametrize("temperature", [0, 1])
def test_generation_stops_where_nothing_can_follow(temperature):
    model = train(["a b"], order=2).using("mle")
    assert model.generate("zzq", temperature=temperature)[0].tokens == []


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("count", 0),
        ("max_tokens", 1.5),
        ("seed", -1),
        ("temperature", -1),
        ("temperature", math.nan),
        ("temperature", math.inf),
    ],
)
def test_bad_arguments_are_refused(field, value):
    with pytest.raises(InvalidInput) as refusal:
        ZIPF.model.generate(**{field: value})
    assert refusal.value.field == field


def test_every_method_generates_from_a_trigram_model_of_real_size():
    model = train(zipf_corpus(0, 12_000, 20_000), order=3)
    assert model.info()["training_tokens"] > 100_000
    for method in COUNT_METHODS:
        sentences = model.generate("the", smoothing=method, count=10, max_tokens=10, seed=0)
        assert sum(len(sentence.tokens) for sentence in sentences) >= 10


@pytest.mark.parametrize("text", ["well, owls (mostly) hunt!", "猫头鹰，捕鼠。"])
def test_text_is_spaced_as_people_write(text):
    assert ngramd.train([text], order=3).generate(smoothing="mle")[0].text == text
