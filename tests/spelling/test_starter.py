from importlib import metadata

import pytest

import ngramd
from ngramd.starter import is_smaller_starter, starter_path
from ngramd.text.explicit import is_explicit
from tests.corpora import COUNT_METHODS, PROBABILITY_METHODS


def offers(model, context, k=3, **options):
    return [offer.display for offer in model.next(context, k, **options).words]


@pytest.mark.parametrize(
    ("context", "expected"),
    [
        ("the United", "States"),
        ("Happy", "birthday"),
        ("Can I have a cup of", "coffee"),
        ("Thanks, let me", "know"),
        ("Well,", "I"),
        ("We went to the zoo", "."),
        ("We went to the zoo.", "</s>"),
    ],
)
def test_it_predicts_everyday_words_signs_and_capitals(starter, context, expected):
    assert expected in offers(starter, context)


def test_it_knows_modern_words_and_no_common_typo(starter):
    scores = starter.score(["pizza smartphone emoji wifi btw, in 2024 (£5)", "teh alot seperate"])
    assert scores.oov.tolist() == [0, 3]


def test_it_shows_capitals_only_where_they_belong(starter):
    words = ["London", "NASA", "China", "government", "salt", "ice", "head", "white"]
    assert [offers(starter, "", 1, prefix=word.lower())[0] for word in words] == words


@pytest.mark.parametrize("smoothing", PROBABILITY_METHODS)
def test_every_method_gives_a_distribution_that_prefers_english(starter, smoothing):
    scorer = starter.using(smoothing).scorer
    for context in "want to", "well ,", "zoo .", "<s> giraffe":
        assert scorer.distribution(scorer.vocabulary.find(context.split())).sum() == pytest.approx(
            1
        )
    right, wrong = starter.score(["I like it.", "Like it I."], smoothing=smoothing).perplexity
    assert right < wrong


def test_it_says_where_its_counts_come_from(starter):
    info = starter.info()
    assert sorted(info["smoothings"]) == sorted(COUNT_METHODS)
    assert info["training_tokens"] is None
    assert any("Sphinx" in source for source in info["provenance"]["inputs"])


def test_expected_counts_give_back_the_probabilities_of_the_trigram(starter):
    """pocketsphinx's own reader is the oracle. Signs and the move towards writing shift them."""
    from pocketsphinx import NGramModel, get_model_path

    sphinx = NGramModel.readfile(get_model_path("en-us/en-us.lm.bin"))
    phrases = ["i want to", "cup of tea", "one of the", "my dog is", "green door opens"]
    for *context, word in map(str.split, phrases):
        expected = 1.0001 ** sphinx.prob([word, *context[::-1]])
        assert 0.5 < starter.probability([(context, word)]).probability[0] / expected < 2


def test_without_pocketsphinx_it_is_smaller_and_says_so(starter, monkeypatch):
    installed = metadata.distribution

    def without_pocketsphinx(name):
        return installed("no-such-package" if name == "pocketsphinx" else name)

    assert not is_smaller_starter()
    monkeypatch.setattr(metadata, "distribution", without_pocketsphinx)
    assert is_smaller_starter()
    smaller = ngramd.load(starter_path())
    assert "Sphinx" not in str(smaller.info()["provenance"])
    assert smaller.info()["smoothings"] == starter.info()["smoothings"]
    assert offers(smaller, "the United", 1) == ["States"]
    assert not any(map(is_explicit, smaller.scorer.vocabulary.words()))


def test_it_offers_no_explicit_phrase_and_no_slander_of_a_group(starter):
    assert "job" not in offers(starter, "blow", 20)
    assert offers(starter, "Muslims are", 10, bos=False) == offers(starter, "are", 10, bos=False)


def test_it_has_no_explicit_word_to_predict_or_generate(starter):
    words = [offer.word for offer in starter.next("We went to the zoo", k=None).words]
    assert len(words) > 100_000
    assert not list(filter(is_explicit, words))
    assert not {"sex", "porn", "fuck", "nigger"} & set(words)
    assert {"gay", "escort", "canadian", "cancer"} <= set(words)


def test_it_suggests_no_explicit_word(starter):
    texts = ["My dog sez hello.", "What the fukc.", "That is bullshiit.", "You are a bicth."]
    results = starter.correct(texts, suggestions=10, min_confidence=0)
    offered = [s.text for result in results for edit in result.edits for s in edit.suggestions]
    assert offered
    assert not list(filter(is_explicit, " ".join(offered).lower().split()))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("My giraff ate a piza and a labtop.", "My giraffe ate a pizza and a laptop."),
        ("Well, the Gardn is OPEN!", "Well, the Garden is OPEN!"),
        ("The goverment shouldnt wait.", "The government shouldn't wait."),
        ("add some sallt and pepper", "add some salt and pepper"),
        ("close thewindow", "close the window"),
        ("weareready", "we are ready"),
        ("They lost there jobs.", "They lost their jobs."),
        ("they sold there house", "they sold their house"),
        ("🎉🎉 good mornig", "🎉🎉 good morning"),
    ],
)
def test_it_corrects(starter, typed, meant):
    assert starter.correct([typed])[0].text == meant


@pytest.mark.parametrize(
    "text",
    [
        "she wore a tan cloak",
        "we went there",
        "This shit is fucking broken, you bitch.",
        "They had sex, and it was crap.",
        "I'd like a latte",
        "The wifi is down again.",
        "Our chatbot runs on a serverless stack.",
        "The backend retries twice.",
        "it sends JSON to the UN",
        "gate B12 opens at 9:45",
        "My neighbour realised that the centre was grey.",
        "Kowalczyk met Oyelaran and an axolotl in Tbilisi.",
    ],
)
def test_it_leaves_alone(starter, text):
    assert starter.correct([text])[0].edits == []
