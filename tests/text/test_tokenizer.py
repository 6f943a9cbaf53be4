import os
import random
import re
import subprocess
import sys
import unicodedata

import pytest

import ngramd
from ngramd import InvalidInput
from ngramd.text.tokenizer import TOKENIZERS, Tokenizer
from tests.corpora import train

WORDS, WHITESPACE, CHARACTERS = (Tokenizer.for_training(name, False) for name in TOKENIZERS)

AWKWARD = [*"aZé1 \t\n\0.,'’<>/ßİΣςǅﬁÅ猫が한कि🦉\u0301\u0345\u200d\u00a0\u3000", "<unk>", "owl"]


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
    ],
)
def test_words(text, tokens):
    assert WORDS.split(text) == tokens.split()


@pytest.mark.parametrize("tokenizer", [WORDS, CHARACTERS, Tokenizer("words", "keep")], ids=str)
@pytest.mark.parametrize("text", ["Café Ångström", "Việt Nam", "한국어", "がぎ", "a≠b", "क़िला"])
def test_composed_and_decomposed_text_give_the_same_tokens(tokenizer, text):
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert tokenizer.split(decomposed) == tokenizer.split(composed)
    assert all(unicodedata.is_normalized("NFC", token) for token in tokenizer.split(decomposed))


@pytest.mark.parametrize("tokenizer", [WORDS, WHITESPACE, CHARACTERS], ids=str)
def test_tokens_do_not_depend_on_where_the_text_starts(tokenizer):
    """Text is cut 64 bytes at a time, and any character may straddle two such spans."""
    text = "Don’t 3.14 <unk>é\u0301猫👍🏽\u00a0" + "long" * 40
    for length in range(1, 130):
        lead = "x" * length + " "
        assert tokenizer.split(lead + text) == tokenizer.split(lead) + tokenizer.split(text)


def test_case_can_be_kept():
    assert Tokenizer.for_training("words", True).split("Don’t, ÅSA") == ["Don't", ",", "ÅSA"]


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
    tokens = Tokenizer.for_training(name, False).split("é" * 100_000)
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
