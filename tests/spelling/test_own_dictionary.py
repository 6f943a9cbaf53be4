"""The model says what is likely, and a dictionary says what is a word."""

import pytest

import ngramd

# Any word takes -en, words flagged C make compounds, and those flagged Q take qu'.
AFFIXES = "SET UTF-8\nCOMPOUNDFLAG C\nSFX N Y 1\nSFX N 0 en .\nPFX Q Y 1\nPFX Q 0 qu' .\n"


@pytest.fixture
def train(tmp_path):
    def trained(sentences, language, words, hunspell=True):
        path = tmp_path / ("words.dic" if hunspell else "words.txt")
        path.write_text("\n".join([str(len(words))] * hunspell + words), "utf-8")
        path.with_suffix(".aff").write_text(AFFIXES)
        return ngramd.train(sentences, order=3, language=language, dictionary=path)

    return trained


def corrected(model, *texts):
    return [result.text for result in model.correct(list(texts))]


def test_inflections_and_compounds_that_the_corpus_lacks_are_right_and_are_suggested(train):
    sentences = ["en personlighets och en utveckling", "vi ser utvecklingen"] * 20
    model = train(
        sentences,
        "sv",
        ["en", "och", "vi", "ser", "personlighets/C", "utveckling/CN", "trädgård/N"],
    )
    right = ["vi ser personlighetsutvecklingen", "vi ser trädgården"]
    assert [(r.edits, r.unknown) for r in model.correct(right)] == [([], [])] * 2
    assert corrected(model, "vi ser personlighetsutveklingen", "vi ser trädgrden") == right


def test_an_elided_word_keeps_its_article(train):
    model = train(
        ["je mange une orange", "l'homme mange"] * 20,
        "fr",
        ["je", "mange", "une", "orange", "homme"],
    )
    assert corrected(model, "L'orrange", "l’orange") == ["L'orange", "l’orange"]


def test_a_suggestion_that_has_an_article_of_its_own_does_not_get_two(train):
    model = train(["l'orange est là", "il aime l'école"] * 20, "fr", ["orange", "école", "il"])
    results = model.correct(["L'orrange est là", "il aime d’ecole"])
    assert [result.text for result in results] == ["L'orange est là", "il aime d’école"]
    offers = [offer.text for result in results for offer in result.edits[0].suggestions]
    assert all(offer.count("'") + offer.count("’") == 1 for offer in offers)


def test_an_elision_that_the_dictionary_allows_but_does_not_list_is_right(train):
    model = train(["il mange"] * 20, "fr", ["il/Q", "mange"])
    [result] = model.correct(["qu'il mange"])
    assert (result.edits, result.unknown) == ([], [])


def test_the_dictionary_outranks_the_corpus(train):
    words = ["ich", "weiß", "dass", "die", "Straße", "lang", "ist"]
    model = train(["Ich weiß, daß die Straße lang ist."] * 20, "de", words)
    assert corrected(model, "Ich weiss, daß die Strasse lang ist.") == [
        "Ich weiß, dass die Straße lang ist."
    ]


def test_a_short_list_only_adds_to_the_built_in_dictionary(train, corpus):
    model = train(corpus, "en", ["Grafana"], hunspell=False)
    result = model.correct(["The heron opens Grafnaa."])[0]
    assert (result.text, result.unknown) == ("The heron opens Grafana.", [])


def test_the_built_in_dictionary_exposes_the_corpuss_typos(corpus):
    right = ["I have a lot of work.", "Keep them separate."]
    typed = ["I have alot of work.", "Keep them seperate."]
    assert corrected(ngramd.train(corpus + right * 200 + typed * 4, order=3), *typed) == right


def test_a_regional_twin_is_no_edit(corpus):
    model = ngramd.train(corpus + ["I work in labour and delivery."] * 40, order=3)
    assert model.correct(["I work in labor and delivery."])[0].edits == []


@pytest.mark.parametrize(
    ("sentence", "typed"),
    [
        ("Καλημέρα όμορφε κόσμε", "ΚΑΛΗΜΕΡΑ ΟΜΟΡΦΕ ΚΟΣΜΕ"),
        ("Совы охотятся ночью", "Со\u0301вы охо\u0301тятся"),
    ],
)
def test_accents_that_a_language_may_leave_out_or_add(sentence, typed):
    [result] = ngramd.train([sentence] * 20, order=3).correct([typed])
    assert (result.edits, result.unknown) == ([], [])


def test_a_model_of_no_stated_language_is_english_by_its_commonest_words(model):
    assert model.language == "en"
    assert ngramd.train(["vi ser en uggla"], order=2).language is None
    assert ngramd.train(["the owl"], order=2, language="sv").language == "sv"
