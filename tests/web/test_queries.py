"""The POST endpoints. `abc` is trained on "a b", "a c" and "b c"; its figures are KenLM's."""

import codecs
import math
from urllib.parse import urlencode

import pytest
from pytest import approx

from ngramd.smoothing.methods import METHODS
from ngramd.web.api.examples import EXAMPLES
from tests.web.corpora import JSON, ask, refusal

MIXTURE = [{"name": "abc", "weight": 0.7, "smoothing": "mle"}, {"name": "stored", "weight": 0.3}]


def column(answer, name):
    return [result[name] for result in answer["results"]]


def stream(server, body, content_type="text/plain", **options):
    path = f"/v1/perplexity?{urlencode(options)}"
    return server.request("POST", path, body, {"Content-Type": content_type})


def test_score(server):
    answer = ask(server, "score", sentences=["a b", "", "z", ["a", "z"]])
    logs = [-1.2379861, -0.9156791, -1.9156792, -2.2934158]
    assert column(answer, "log10_probability") == approx(logs)
    assert column(answer, "tokens") == [3, 1, 2, 3]
    assert column(answer, "oov") == [0, 0, 1, 1]
    assert answer["results"][0]["probability"] == approx(10 ** logs[0])
    assert answer["results"][0]["perplexity"] == approx(10 ** (-logs[0] / 3))
    bare = ask(server, "score", sentences=["a b"], bos=False, eos=False)
    assert column(bare, "log10_probability") == approx([-1.1960416])


def test_answer_echoes_what_was_used(server):
    answer = ask(server, "score", sentences=[], smoothing="lidstone")
    assert answer == {
        "model": "abc",
        "smoothing": {"name": "lidstone", "k": 0.1},
        "order": 2,
        "normalized": True,
        "results": [],
    }
    assert ask(server, "score", sentences=[], smoothing="stupid_backoff")["normalized"] is False


@pytest.mark.parametrize("name", sorted(METHODS.keys() - {"stored"}))
def test_the_echo_can_be_sent_back(server, name):
    first = ask(server, "score", model="owls", sentences=["the owls went"], smoothing=name, order=2)
    echo = {key: first[key] for key in ("model", "smoothing", "order")}
    assert ask(server, "score", sentences=["the owls went"], **echo) == first


def test_fields_and_detail(server):
    answer = ask(server, "score", sentences=["a z"], fields=["oov", "tokens"])
    assert answer["results"] == [{"oov": 1, "tokens": 3}]
    (result,) = ask(server, "score", sentences=["a z"], detail=True)["results"]
    terms = result["terms"]
    assert [(term["token"], term["oov"]) for term in terms] == [
        ("a", False),
        ("z", True),
        ("</s>", False),
    ]
    assert sum(term["log10_probability"] for term in terms) == approx(result["log10_probability"])
    assert ask(server, "score", sentences=["a z"], fields=["terms"])["results"] == [
        {"terms": terms}
    ]


def test_zero_probability_is_null(server):
    (result,) = ask(server, "score", sentences=["c a"], smoothing="mle")["results"]
    assert (result["log10_probability"], result["perplexity"]) == (None, None)
    assert result["probability"] == 0


def test_odd_characters_disturb_no_neighbour(server):
    answer = ask(server, "score", sentences=["a\nb", "a\0b </s> <s>", "a b"])
    assert column(answer, "log10_probability")[::2] == approx([-1.2379861] * 2)


@pytest.mark.parametrize(
    ("smoothing", "expected"), [("mle", 1 / 2), ("laplace", 2 / 7), ("witten_bell", 0.3576923)]
)
def test_probability(server, smoothing, expected):
    queries = [{"context": "a", "word": "b"}]
    (result,) = ask(server, "probability", queries=queries, smoothing=smoothing)["results"]
    assert result == {
        "probability": approx(expected),
        "log10_probability": approx(math.log10(expected)),
        "ngram_length": 2,
        "oov": False,
        "count": 1,
        "context_count": 2,
    }


def test_next(server):
    answer = ask(server, "next", context="a", k=None)
    expected = {"b": 0.371429, "c": 0.371429, "</s>": 0.121429, "a": 0.085714, "<unk>": 0.05}
    assert [word["word"] for word in answer["words"]] == list(expected)
    assert [word["probability"] for word in answer["words"]] == approx([*expected.values()], 1e-5)
    best = ask(server, "next", context="a", k=1)
    assert (best["remaining_probability"], best["context"]) == (approx(1 - 0.371429, 1e-5), ["a"])


def test_perplexity_of_sentences_and_documents(server):
    answer = ask(server, "perplexity", sentences=["a b", "z"])
    assert answer["perplexity"] == approx(4.273002)
    assert answer["perplexity_excluding_oov"] == approx(2.905085)
    documents = ask(server, "perplexity", documents=["a b\n\nz", "a b", ""])
    assert column(documents, "perplexity") == [
        approx(4.273002),
        approx(10 ** (1.2379861 / 3)),
        None,
    ]
    assert documents["tokens"] == 8


@pytest.mark.parametrize(
    ("encoding", "content_type"),
    [
        ("utf-8", "text/plain"),
        ("utf-8-sig", "text/plain"),
        ("utf-16", "text/plain"),
        ("utf-16-le", "text/plain; charset=utf-16le"),
        ("cp1252", "Text/Plain; charset=windows-1252"),
    ],
)
def test_streamed_text_equals_json(server, encoding, content_type):
    sentences = ["Räven äter löv.", "Älgen sover på ön."]
    expected = ask(server, "perplexity", model="swedish", sentences=sentences, eos=False, order=2)
    body = "\r\n\r\n".join(sentences).encode(encoding)
    byte_by_byte = (bytes([byte]) for byte in body)
    reply = stream(server, byte_by_byte, content_type, model="swedish", eos="false", order=2)
    assert reply.json() == expected
    assert expected["oov"] == 0


def test_streamed_text_takes_json_options(server):
    smoothing = '{"name": "lidstone", "k": 0.5}'
    answer = stream(server, b"a b", model='[{"name":"abc","weight":1}]', smoothing=smoothing).json()
    assert answer["model"][0]["smoothing"] == {"name": "lidstone", "k": 0.5}


def test_streamed_text_names_its_faults(server):
    assert "charset" in refusal(stream(server, "a\nön".encode("cp1252")), 400)["message"]
    assert "klingon" in refusal(stream(server, b"a", "text/plain; charset=klingon"), 415)["message"]
    assert "oder" in refusal(stream(server, b"a", oder=1), 422)["errors"]


def test_json_may_start_with_a_byte_order_mark(server):
    reply = server.request("POST", "/v1/score", codecs.BOM_UTF8 + b'{"sentences": ["a"]}', JSON)
    assert reply.json() == ask(server, "score", sentences=["a"])


def test_rank(server):
    query = {"left": "they sold", "candidates": ["there", {"text": "their"}, ""], "right": "house"}
    (result,) = ask(server, "rank", model="owls", queries=[query])["results"]
    best = result["candidates"][0]
    whole = ask(server, "score", model="owls", sentences=["they sold their house"])
    assert (best["index"], best["text"]) == (1, "their")
    assert [best["log10_probability"]] == approx(column(whole, "log10_probability"))
    assert sum(candidate["posterior"] for candidate in result["candidates"]) == approx(1)


@pytest.mark.parametrize(("offsets", "span"), [("codepoints", (8, 14)), ("utf16", (10, 16))])
def test_correct(server, offsets, span):
    answer = ask(server, "correct", model="owls", texts=["🎉🎉 Good mornig"], offsets=offsets)
    (result,) = answer["results"]
    (edit,) = result["edits"]
    assert result["text"] == "🎉🎉 Good morning"
    assert (edit["start"], edit["end"], edit["original"]) == (*span, "mornig")


def test_generate_repeats_by_seed(server):
    answer = ask(server, "generate", model="owls", context="the owls", count=3, seed=7)
    assert answer == ask(server, "generate", model="owls", context="the owls", count=3, seed=7)
    greedy = ask(server, "generate", model="owls", context="they sold", temperature=0, max_tokens=2)
    assert column(greedy, "text") == ["their house"]


def test_an_arpa_file_is_served_as_stored(server):
    answer = ask(server, "score", model="stored", sentences=["a b", "b"])
    assert answer["smoothing"] == {"name": "stored"}
    assert column(answer, "log10_probability") == approx([-0.25 - 0.125 - 0.5, -0.3 - 0.7 - 0.5])
    reply = server.post("/v1/score", {"model": "stored", "sentences": [], "smoothing": "katz"})
    assert "counts" in refusal(reply, 422)["message"]


def test_a_mixture_is_linear(server):
    answer = ask(server, "probability", model=MIXTURE, queries=[{"context": "a", "word": "b"}])
    assert column(answer, "probability") == approx([0.7 * 0.5 + 0.3 * 10**-0.125])
    assert column(answer, "count") == [None]
    assert [part["smoothing"]["name"] for part in answer["model"]] == ["mle", "stored"]


@pytest.mark.parametrize("endpoint", EXAMPLES)
def test_every_endpoint_takes_a_mixture(server, endpoint):
    parts = [{"name": "owls", "weight": 0.5}, {"name": "swedish", "weight": 0.5, "order": 1}]
    request = EXAMPLES[endpoint] | {"smoothing": "katz"}
    answer = ask(server, endpoint, model=parts, **request)
    echo = [(part["name"], part["smoothing"]["name"], part["order"]) for part in answer["model"]]
    assert echo == [("owls", "katz", 3), ("swedish", "katz", 1)]


def test_swedish(server):
    answer = ask(server, "next", model="swedish", context="Älgen äter löv i", prefix="Å", k=1)
    assert (answer["words"][0]["word"], answer["words"][0]["display"]) == ("åre", "Åre")
    decomposed = ask(server, "score", model="swedish", sentences=["RA\u0308VEN sover"])
    assert column(decomposed, "oov") == [0]


def test_segmented_chinese(server):
    queries = [{"context": "喜欢", "word": "喝"}]
    answer = ask(server, "probability", model="chinese", queries=queries, smoothing="mle")
    assert column(answer, "probability") == approx([2 / 3])
    answer = ask(server, "segment", model="chinese", texts=["他们喜欢看书"])
    assert column(answer, "words") == [["他们", "喜欢", "看", "书"]]


def test_characters(server):
    answer = ask(server, "next", model="letters", context="ab", k=1, smoothing="mle")
    assert (answer["words"][0]["word"], answer["words"][0]["probability"]) == (" ", 1)
    assert column(ask(server, "score", model="letters", sentences=["ab ac"]), "tokens") == [6]


def test_prose_is_scored_sentence_by_sentence(server):
    sentences = ["Mr. Owl went there.", "They sold their house.", "Good morning"]
    texts = ["Mr. Owl went\nthere. They sold their house.", " ", "Good morning"]
    expected = ask(server, "score", model="owls", sentences=sentences)["results"]
    assert ask(server, "score", model="owls", sentences=texts, prose=True)["results"] == [
        {"text": text} | result for text, result in zip(sentences, expected, strict=True)
    ]
    refusal(server.post("/v1/score", {"sentences": [["a"]], "prose": True}), 422)


@pytest.mark.parametrize(
    ("endpoint", "field", "items", "options"),
    [
        ("score", "sentences", ["a b c a", "", "z"], {"detail": True, "eos": False}),
        ("probability", "queries", [{"word": "a"}, {"context": "a", "word": "b"}], {}),
        ("perplexity", "documents", ["a b", ""], {}),
        ("rank", "queries", [{"candidates": ["a", "b", "c"]}, {"candidates": []}], {}),
    ],
)
def test_a_long_answer_is_the_same_as_many_short_ones(server, endpoint, field, items, options):
    short = ask(server, endpoint, **{field: items}, **options)["results"]
    assert ask(server, endpoint, **{field: items * 2100}, **options)["results"] == short * 2100


def test_adapting(server):
    earlier, sentence = "Zorblax sold the garden. Zorblax went there.", "Zorblax went there."
    owls = {"model": "owls"}
    adapted = ask(server, "score", sentences=[earlier, sentence], prose=True, adapt=True, **owls)
    last = adapted["results"][-1]
    assert last["oov"] == 0

    owls["history"] = earlier
    expected = approx(last["log10_probability"])
    (scored,) = ask(server, "score", sentences=[sentence], **owls)["results"]
    assert scored["log10_probability"] == expected
    assert ask(server, "perplexity", documents=[sentence], **owls)["log10_probability"] == expected
    assert stream(server, sentence, **owls).json()["log10_probability"] == expected
    (ranked,) = ask(server, "rank", queries=[{"candidates": [sentence]}], **owls)["results"]
    assert ranked["candidates"][0]["log10_probability"] == expected
    assert ask(server, "next", prefix="Zorb", **owls)["words"][0]["word"] == "zorblax"


def test_a_fuzzy_prefix(server):
    asked = {"model": "owls", "context": "in the", "prefix": "gadre"}
    assert ask(server, "next", **asked)["words"] == []
    assert ask(server, "next", **asked, fuzzy=True)["words"][0]["word"] == "garden"


@pytest.mark.parametrize(
    ("text", "options", "corrected"),
    [
        ("They sold Grafnaa.", {"glossary": ["Grafana"]}, "They sold Grafana."),
        ("They sold grafanna.", {"history": "They sold grafana. " * 4}, "They sold grafana."),
        ("Good mornin", {"typing": True}, "Good mornin"),
        ("We like the color of it.", {"region": "GB"}, "We like the colour of it."),
    ],
)
def test_options_of_correct(server, text, options, corrected):
    plain = ask(server, "correct", model="owls", texts=[text])
    answer = ask(server, "correct", model="owls", texts=[text], **options)
    assert column(plain, "text") != column(answer, "text") == [corrected]
