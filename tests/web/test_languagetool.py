"""LanguageTool's protocol, by hand and through two clients that are pointed at our own server."""

import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

import language_tool_python
import pytest
from pylanguagetool import api as pylanguagetool

from tests.web.corpora import KEY, WITH_KEY, metric

TYPO = "Good mornig, said the owls."
ALL_KINDS = "Good mornig, said the the owls. THe owls hunt mice inthe garden."


def send(server, headers=None, **form):
    return server.request("POST", "/v2/check", urlencode({"language": "en-US"} | form), headers)


def check(server, **form):
    reply = send(server, **form)
    assert reply.status == 200, reply.body
    return reply.json()


def refusal(reply, status):
    assert (reply.status, reply.headers.get_content_type()) == (status, "text/plain"), reply.body
    assert reply.body.startswith(b"Error: ")
    return reply.body.decode()


def utf16_slice(text, offset, length):
    return text.encode("utf-16-le")[2 * offset : 2 * (offset + length)].decode("utf-16-le")


def marked(text, answer):
    """Each match's text, which its context must also show, and its best replacement."""
    found = []
    for match in answer["matches"]:
        original = utf16_slice(text, match["offset"], match["length"])
        assert utf16_slice(**match["context"]) == original
        found.append((original, *[each["value"] for each in match["replacements"][:1]]))
    return found


@pytest.fixture
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def test_language_tool_python(server, no_proxy):
    text = "🦉🦉 <b>Good</b> mornig, said the *owls*. The owls hnut mice."
    with language_tool_python.LanguageTool("en-US", remote_server=server.url) as tool:
        assert tool.correct(text) == text.replace("mornig", "morning").replace("hnut", "hunt")
        assert tool.check(text)[1].sentence == "The owls hnut mice."
        tool.disable_spellchecking()
        assert tool.check(text) == []
        tool.enabled_rules_only = True
        with pytest.raises(language_tool_python.exceptions.LanguageToolError, match="enabledOnly"):
            tool.check(text)


def test_pylanguagetool(server, no_proxy, tmp_path):
    text = "🦉 [Good](a.html) mornig, said the `owsl`."
    answer = pylanguagetool.check(text, api_url=f"{server.url}/v2/", lang="auto")
    assert marked(text, answer) == [("mornig", "morning")]

    command = [Path(sys.executable).with_name("pylanguagetool"), "--api-url", f"{server.url}/v2/"]
    command.append("--no-color")
    env = {"HOME": tmp_path, "PYTHONUTF8": "1"}
    printed = subprocess.run(
        command, input=TYPO, encoding="utf-8", capture_output=True, env=env
    ).stdout
    assert "English detected (100% confidence)" in printed
    assert "✓ Good morning, said the owls." in printed


def test_words_may_span_markup(server):
    annotation = [
        {"markup": "<p title='🦉 hnut'>"},
        {"text": "🦉 Good mor"},
        {"markup": "<b>"},
        {"text": "nig"},
        {"markup": "</b>"},
        {"text": ", said the ow"},
        {"markup": "<i/>"},
        {"text": "ls "},
        {"markup": "$x$", "interpretAs": "qzxvk"},
        {"markup": "</p><p>", "interpretAs": "\n\n"},
        {"text": "The owls "},
        {"markup": "&#104;", "interpretAs": "h"},
        {"text": "nut mice."},
    ]
    original = "".join(piece.get("text") or piece["markup"] for piece in annotation)
    answer = check(server, data=json.dumps({"annotation": annotation}))

    assert marked(original, answer) == [("mor<b>nig", "morning"), ("&#104;nut", "hunt")]
    assert answer["matches"][1]["sentence"] == "The owls hnut mice."
    start, end = answer["sentenceRanges"][1]
    assert utf16_slice(original, start, end - start) == "The owls &#104;nut mice."


def test_a_stand_in_for_markup_is_never_a_word_to_replace(server):
    def repeated(second):
        annotation = [{"text": "Good morning, said the "}, second, {"text": " owls."}]
        return check(server, data=json.dumps({"annotation": annotation}))["matches"]

    assert len(repeated({"text": "the"})) == 1
    assert repeated({"markup": "`the`", "interpretAs": "the"}) == []


def test_every_way_of_sending_gives_the_same(server):
    expected = check(server, text=TYPO)
    query = urlencode({"language": "en-US", "text": TYPO, "useragent": "any"})
    assert check(server, data=json.dumps({"text": TYPO, "metaData": {}})) == expected
    assert send(server, {"Content-Type": "text/plain"}, text=TYPO).json() == expected
    assert server.get(f"/v2/check?{query}").json() == expected
    assert server.request("POST", f"/v2/check?{query}", "text=x&language=sv").json() == expected
    assert check(server, text="")["matches"] == []
    assert check(server, text="å " * 4000 + "å")["sentenceRanges"] == [[0, 8001]]


def test_a_misspelling_with_no_replacement_can_join_a_dictionary(server):
    (match,) = check(server, text="The owls hunt xqzvtk.")["matches"]
    assert (match["replacements"], match["rule"]["id"]) == ([], "NGRAMD_SPELLER_RULE")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["mornig", "the the", "THe", "inthe"]),
        ({"mode": "allButTextLevelOnly"}, ["mornig", "the the", "THe", "inthe"]),
        ({"mode": "textLevelOnly"}, []),
        ({"disabledRules": "OTHER,NGRAMD_SPELLER_RULE"}, ["the the", "THe", "inthe"]),
        ({"disabledCategories": "TYPOS"}, ["the the"]),
        ({"disabledCategories": "TYPOS,MISC", "enabledRules": "NGRAMD_SPELLER_RULE"}, ["mornig"]),
        ({"enabledOnly": "true", "enabledCategories": "MISC"}, ["the the"]),
    ],
)
def test_rules_can_be_turned_off(server, options, expected):
    found = marked(ALL_KINDS, check(server, text=ALL_KINDS, **options))
    assert [original for original, _ in found] == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"language": "en-US"}, [("colour", "color")]),
        ({"language": "en-GB"}, [("color", "colour")]),
        ({"language": "auto", "preferredVariants": "de-AT,en-GB"}, [("color", "colour")]),
        ({"language": "en"}, []),
        ({"language": "en-CA"}, []),
    ],
)
def test_kinds_of_english(server, options, expected):
    text = "We like the color of it. We like the colour of it."
    assert marked(text, check(server, text=text, **options)) == expected


def test_the_language_chooses_the_model(server):
    assert server.get("/v2/languages").json() == [
        {"name": "English", "code": "en", "longCode": "en"},
        {"name": "English (GB)", "code": "en", "longCode": "en-GB"},
        {"name": "English (US)", "code": "en", "longCode": "en-US"},
        {"name": "Swedish", "code": "sv", "longCode": "sv"},
    ]
    swedish = "Räven sover på ön."
    assert check(server, text=swedish, language="auto")["language"]["code"] == "sv"
    assert check(server, text=TYPO, language="Auto")["language"]["code"] == "en"
    told = check(server, text=swedish, language="en-GB")["language"]
    assert (told["code"], told["detectedLanguage"]["code"]) == ("en-GB", "sv")
    assert "en, en-GB, en-US, sv" in refusal(send(server, text="x", language="de-DE"), 400)


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({}, "`text` or `data`"),
        ({"text": "a", "data": "{}"}, "`text` or `data`"),
        ({"text": "a", "language": ""}, "`language` is missing"),
        ({"text": "ön".encode("cp1252")}, "UTF-8"),
        ({"data": "{"}, "not JSON"),
        ({"data": "[]"}, "`annotation`"),
        ({"data": '{"annotation": [{}]}'}, "Item 0"),
        ({"data": '{"annotation": [{"text": "a", "markup": "b"}]}'}, "Item 0"),
        ({"data": '{"annotation": [{"text": "a", "interpretAs": "b"}]}'}, "Item 0"),
        ({"data": '{"annotation": [{"markup": "a", "interpretAs": 1}]}'}, "Item 0"),
        ({"text": "a", "enabledOnly": "yes"}, "`enabledRules`"),
        ({"text": "a", "disabledRules": "AB," * 10_001}, "10,000 items in `disabledRules`"),
    ],
)
def test_errors_are_plain_text(server, form, cause):
    assert cause in refusal(send(server, **form), 400)


def test_keys_limits_metrics_and_the_log(guarded):
    assert guarded.get("/v2/languages").status == 200
    refusal(send(guarded, text=TYPO), 403)
    refusal(send(guarded, text=TYPO, apiKey="wrong"), 403)
    refusal(guarded.get("/v2/words"), 403)
    refusal(guarded.get("/v2/words", WITH_KEY), 404)
    assert "--max-body-bytes" in refusal(send(guarded, text="a" * 1000, apiKey=KEY), 413)
    assert "--max-sentences" in refusal(send(guarded, text="We go. " * 4, apiKey=KEY), 400)
    query = urlencode({"language": "en", "text": TYPO, "apiKey": KEY})
    assert guarded.get(f"/v2/check?{query}").json()["matches"]
    assert send(guarded, WITH_KEY, text=TYPO).json()["matches"]

    exposition = guarded.get("/metrics", WITH_KEY).body
    assert metric(exposition, "requests_total", route="/v2/check", status="200") >= 1
    assert "/v2/check" in guarded.log()
    assert "mornig" not in guarded.log()
    assert KEY not in guarded.log()


def test_a_match_repeats_only_a_part_of_a_very_long_sentence(server):
    half = "the owls hunt mice in the garden and " * 100
    (match,) = check(server, text=f"{half}the owls hnut mice and {half}")["matches"]
    assert "hnut" in match["sentence"]
    assert len(match["sentence"]) < len(half)
