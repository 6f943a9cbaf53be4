import os
import random
import re
import subprocess
import sys
import unicodedata

import pytest

import ngramd
from ngramd import InvalidInput
from ngramd.text.tokenizers.table import new_tokenizer
from tests.corpora import train

TOKENIZERS = ["words", "whitespace", "characters"]
WORDS, WHITESPACE, CHARACTERS = map(new_tokenizer, TOKENIZERS)
INVISIBLE = "\u00ad\u200b\u200e\u200f\u202a\u2060\u2066\ufeff"

AWKWARD = [
    *"aZé1 \t\n\0.,'’<>/ßİΣςǅﬁÅ猫が한कि🦉\u0301\u0345\u200d\u00ad\u00a0\u3000",
    "<unk>",
    "owl",
]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Owls, HUNT!", "owls , hunt !"),
        ("well... (yes)", "well . . . ( yes )"),
        ("night-owl", "night - owl"),
        ("don't DON’T rock'n'roll", "don't don't rock'n'roll"),
        ("'owls' ’tis the owls’", "' owls ' ' tis the owls '"),
        ("3.14 and 1,000.5 end in 7.", "3.14 and 1,000.5 end in 7 ."),
        ("a.b 3.x .5", "a . b 3 . x . 5"),
        ("Smörgås PÅ Straße", "smörgås på strasse"),
        ("ΟΔΟΣ οδος", "οδοσ οδοσ"),
        ("मैं हिन्दी बोलता हूँ।", "मैं हिन्दी बोलता हूँ ।"),
        ("我爱猫。abc𠀀1", "我 爱 猫 。 abc 𠀀 1"),
        ("a\u00a0b\u3000c\u2028d", "a b c d"),
        ("owls\nhunt\r\nmice\t", "owls hunt mice"),
        ("a\0b", "a \0 b"),
        ("hi👍🏽!", "hi 👍🏽 !"),
        ("<s>the <unk>, a<b</s>", "<s> the <unk> , a < b </s>"),
        ("<un <s", "< un < s"),
        (" \t ", ""),
        ("donʼt don‘t ‘owl’", "don't don't ' owl '"),
        ("col·legi a · b a:b", "col·legi a · b a : b"),
        ("でコーヒーを ｺｰ ＡＢ１", "で コ ー ヒ ー を ｺ ｰ ａｂ１"),
        ("น้ำดี ๑๒", "น้ำ ดี ๑๒"),
        ("한국어 문장", "한국어 문장"),
        ("می\u200cروم Auf\u200clage", "می\u200cروم auflage"),
    ],
)
def test_words(text, tokens):
    assert WORDS.split(text) == tokens.split()


@pytest.mark.parametrize("tokenizer", [WORDS, CHARACTERS, new_tokenizer("words", "keep")])
@pytest.mark.parametrize("text", ["Café Ångström", "Việt Nam", "한국어", "がぎ", "a≠b", "क़िला"])
def test_composed_and_decomposed_text_give_the_same_tokens(tokenizer, text):
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert tokenizer.split(decomposed) == tokenizer.split(composed)
    assert all(unicodedata.is_normalized("NFC", token) for token in tokenizer.split(decomposed))


@pytest.mark.parametrize("tokenizer", [WORDS, WHITESPACE, CHARACTERS], ids=TOKENIZERS)
def test_tokens_do_not_depend_on_where_the_text_starts(tokenizer):
    """Text is cut 64 bytes at a time, and any character may straddle two such spans."""
    text = "Don’t 3.14 <unk>é\u0301猫👍🏽\u00a0" + "long" * 40
    for length in range(1, 130):
        lead = "x" * length + " "
        assert tokenizer.split(lead + text) == tokenizer.split(lead) + tokenizer.split(text)


@pytest.mark.parametrize("tokenizer", [WORDS, CHARACTERS], ids=["words", "characters"])
def test_invisible_characters_change_nothing(tokenizer):
    rng = random.Random(2)
    for _ in range(300):
        plain = "".join(rng.choices([*AWKWARD, "3.14", "don't"], k=rng.randint(0, 60)))
        marked = "".join(c + rng.choice(INVISIBLE) * rng.choice([0, 0, 1, 3]) for c in " " + plain)
        assert tokenizer.split(marked) == tokenizer.split(" " + plain)


def test_a_known_word_with_an_invisible_character_is_known():
    model = ngramd.train(["more information"], order=2)
    texts = [f"{mark}more infor{mark}mation{mark}" for mark in ["", *INVISIBLE]]
    scores = model.score(texts)
    assert scores.oov.sum() == 0
    assert len(set(scores.log10_probability)) == 1
    assert model.next("more", 1, prefix="in\u00adf").words[0].word == "information"


def test_turkish_has_a_dotted_and_a_dotless_i():
    model = ngramd.train(
        ["İzin ver", "izin al", "DIŞ kapı", "bir diş", "I\u0307ZİN"], language="TR_tr"
    )
    assert model.info()["language"] == "tr-TR"
    counts = model.probability([("", word) for word in ("İZİN", "dış", "DIŞ", "DİŞ")]).count
    assert counts.tolist() == [3, 1, 1, 1]
    assert [word.word for word in model.next("", prefix="DI").words] == ["dış"]
    assert not any("\u0307" in word.display for word in model.next("", None).words)
    assert new_tokenizer("words", "upper", "tr").split("diş dış") == ["DİŞ", "DIŞ"]
    assert new_tokenizer("words", "keep", "tr").split("İzin DIŞ") == ["İzin", "DIŞ"]


@pytest.mark.parametrize("code", ["Turkish", "", "xx", 5])
def test_a_language_is_given_by_its_code(code):
    with pytest.raises(InvalidInput, match="such as en, de-DE or tr"):
        train(["owls"], language=code)


def test_a_base_cannot_change_how_it_folds(tmp_path):
    base = tmp_path / "base.ngram"
    ngramd.train(["Irmak"], order=2, output=base)
    assert ngramd.train(["Fluss"], base=base, language="de").info()["language"] == "de"
    with pytest.raises(InvalidInput, match="train on all the text again"):
        ngramd.train(["Irmak"], base=base, language="tr")


def test_scripts_without_spaces_are_written_without():
    assert WORDS.as_text(WORDS.split("コーヒーを。น้ำดี (owl), 2")) == "コーヒーを。น้ำดี(owl), 2"


def test_case_can_be_kept():
    assert new_tokenizer("words", "keep").split("Don’t, ÅSA") == ["Don't", ",", "ÅSA"]


def test_whitespace_splits_on_ascii_white_space_and_changes_nothing():
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choices([*AWKWARD, *"\r\v\f\x1c\x85"], k=rng.randint(0, 30)))
        assert WHITESPACE.split(text) == re.findall(r"[^ \t\n\r\v\f]+", text)


def test_characters_keep_their_spaces():
    assert CHARACTERS.split(" Å  猫🦉") == [" ", "å", " ", " ", "猫", "🦉"]


def test_words_of_ascii_text_match_a_regular_expression():
    word = re.compile(r"[a-z0-9]+(?:(?:'|(?<=\d)[.,](?=\d))[a-z0-9]+)*|\S")
    rng = random.Random(0)
    for _ in range(1000):
        text = "".join(rng.choices("aZ19 .,'-@[`{", k=rng.randint(0, 20)))
        assert WORDS.split(text) == word.findall(text.lower()), text


@pytest.mark.parametrize("name", TOKENIZERS)
def test_a_very_long_word_is_cut_like_any_other(name):
    tokens = new_tokenizer(name).split("é" * 100_000)
    assert tokens == (["é"] * 100_000 if name == "characters" else ["é" * 100_000])


@pytest.mark.parametrize("keep_case", [False, True])
@pytest.mark.parametrize("name", TOKENIZERS)
def test_training_and_scoring_cut_text_alike(name, keep_case):
    rng = random.Random(1)
    text = ["x" + "".join(rng.choices(AWKWARD, k=rng.randint(0, 12))) for _ in range(500)]
    model = train(text, order=2, tokenizer=name, keep_case=keep_case)
    for sentence, terms in zip(text, model.score(text, detail=True).terms, strict=True):
        assert [term["token"] for term in terms] == [*model.tokenizer.split(sentence), "</s>"]
        assert {term["ngram_length"] for term in terms} == {2}, sentence


def test_an_unknown_tokenizer_is_refused_with_the_choices():
    with pytest.raises(InvalidInput, match="words, whitespace, characters"):
        train(["owls"], tokenizer="bpe")


def test_kernels_compile_on_a_machine_without_a_compiler(tmp_path):
    script = "from ngramd.text.tokenizer import AS_GIVEN; print(AS_GIVEN.split('a b'))"
    environment = {**os.environ, "PATH": str(tmp_path), "NGRAMD_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed == "['a', 'b']\n"


def test_a_flood_of_combining_marks_is_one_token():
    # Normalised in one piece, this would take the better part of an hour.
    flood = "a" + "\u0301\u0316" * 1_000_000
    assert ngramd.train(["a b"]).score([flood]).oov.tolist() == [1]
