from concurrent.futures import ThreadPoolExecutor

import pytest

import ngramd
from ngramd.starter import starter_path
from ngramd.text.explicit import is_explicit


@pytest.fixture(scope="module")
def starter():
    return ngramd.load(starter_path())


def test_callers_who_arrive_together_build_it_once(starter, tmp_path, monkeypatch):
    def build(_):
        path = starter_path()
        return path, path.stat().st_mtime_ns

    monkeypatch.setenv("NGRAMD_CACHE_DIR", str(tmp_path))
    with ThreadPoolExecutor(3) as pool:
        [(path, _)] = set(pool.map(build, range(3)))
    assert path.is_relative_to(tmp_path)
    assert ngramd.load(path).fingerprint == starter.fingerprint


def test_it_knows_phrases_and_everyday_words(starter):
    assert starter.next("the United", k=1).words[0].display == "States"
    assert starter.score(["pizza laptop giraffe smartphone"]).oov[0] == 0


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


def test_its_word_lists_do_not_count_as_text(starter):
    assert 2_000_000 < starter.info()["training_tokens"] < 2_500_000


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("My giraff ate a piza and a labtop.", "My giraffe ate a pizza and a laptop."),
        ("Well, the Gardn is OPEN!", "Well, the Garden is OPEN!"),
        ("The goverment shouldnt wait.", "The government shouldn't wait."),
        ("close thewindow", "close the window"),
        ("weareready", "we are ready"),
        ("They lost there jobs.", "They lost their jobs."),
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
        "it sends JSON to the UN",
        "gate B12 opens at 9:45",
        "My neighbour realised that the centre was grey.",
        "Kowalczyk met Oyelaran and an axolotl in Tbilisi.",
    ],
)
def test_it_leaves_alone(starter, text):
    assert starter.correct([text])[0].edits == []
