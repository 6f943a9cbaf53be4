import gzip
import itertools
import lzma
import random

import numpy as np
import pytest

from ngramd.errors import InvalidInput, UnreadableFile
from ngramd.formats.arpa.sections import _RUN_BYTES
from tests.formats.backoff import BackoffModel

ARPA = """\\data\\
ngram 1=5
ngram 2=3

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.5
-0.6\t</s>
-0.7\towls\t-0.2
-0.9\thunt\t-0.1

\\2-grams:
-0.3\t<s> owls
-0.4\towls hunt
-0.25\thunt </s>

\\end\\
"""
SENTENCES = ["owls hunt", "hunt owls", "voles"]
SCORES = [-0.3 - 0.4 - 0.25, (-0.5 - 0.9) + (-0.1 - 0.7) + (-0.2 - 0.6), (-0.5 - 2) - 0.6]

DIALECTS = {
    "plain": ARPA,
    "crlf": ARPA.replace("\n", "\r\n"),
    "bom": "\ufeff" + ARPA,
    "utf-16": ARPA.encode("utf-16"),
    "no last line end": ARPA[:-1],
    "spaces": ARPA.replace("\t", "  ").replace("\n", " \n ").replace("=", "=\t "),
    "no blank lines": ARPA.replace("\n\n", "\n"),
    "more blank lines": ARPA.replace("\n", "\n\n"),
    "text around": "The data mark is \\data\\\n\\1-grams:\np w\n\n" + ARPA + "Bye.\n",
    "exponents": ARPA.replace("-0.2\n", "-2e-01\n").replace("-0.4", "-.004E+2"),
    "long digits": ARPA.replace("-0.4", "-0.4" + "0" * 30 + "1"),
    "infinity": ARPA.replace("-99", "-inf"),
    "upper-case markers": ARPA.replace("unk>", "UNK>").replace("s>", "S>"),
    "a repeat": ARPA.replace("2=3", "2=4").replace("-0.4\towls hunt\n", "-0.4\towls hunt\n" * 2),
    "an absent empty section": ARPA.replace("2=3\n", "2=3\nngram 3=0\n").replace(
        "\t-0.2\n", "\t-0.20\n"
    ),
}


def logs(model, sentences):
    return pytest.approx(model.score(sentences).log10_probability.tolist(), abs=1e-5)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_scores_by_the_backoff_formula(imported, dialect):
    assert logs(imported(DIALECTS[dialect]), SENTENCES) == SCORES


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip.compress), ("xz", lzma.compress)])
def test_compressed_files(imported, suffix, pack):
    assert logs(imported(pack(ARPA.encode()), f"model.arpa.{suffix}"), SENTENCES) == SCORES


def test_a_backoff_weight_keeps_its_exponent(imported):
    model = imported(ARPA.replace("owls\t-0.2", "owls\t4.5e-05"))
    log = model.probability([("owls", "owls")]).log10_probability[0]
    assert log == pytest.approx(0.000045 - 0.7, abs=1e-6)


def test_backoff_on_the_top_order_is_ignored_with_a_warning(imported, caplog):
    model = imported(ARPA.replace("owls hunt", "owls hunt\t-0.3"))
    assert logs(model, SENTENCES) == SCORES
    assert "cut down" in caplog.text
    assert "cut down" in model.info()["provenance"]["warnings"][0]


def test_a_missing_unknown_word_gets_the_documented_probability(imported, caplog):
    model = imported(ARPA.replace("1=5", "1=4").replace("-2\t<unk>\n", ""))
    assert logs(model, ["voles"]) == [-0.5 - 100 - 0.6]
    assert "no <unk>" in caplog.text


def test_a_missing_end_marker_is_named_and_not_predicted(imported, caplog):
    model = imported("\\data\\\nngram 1=2\n\\1-grams:\n-99 <s>\n-0.5 owl\n\\end\\\n")
    assert "no </s>" in caplog.text
    assert logs(model, ["owl owl"]) == [-1]
    with pytest.raises(InvalidInput, match="set eos to false"):
        model.score(["owl"], eos=True)


def test_a_missing_context_has_no_backoff_weight(imported):
    text = ARPA.replace("2=3\n", "2=3\nngram 3=1\n")
    model = imported(text.replace("\\end", "\\3-grams:\n-0.05\thunt owls owls\n\\end"))
    queries = [("hunt owls", "owls"), ("hunt owls", "hunt"), ("hunt", "owls")]
    found = model.probability(queries).log10_probability
    assert found.tolist() == pytest.approx([-0.05, -0.4, -0.1 - 0.7], abs=1e-6)


@pytest.mark.parametrize("word", ["10\xa0kg", "\u3000", "à", "\\", "-1.5", "a\x0cb", "x" * 5000])
def test_only_ascii_spaces_and_tabs_part_words(imported, word):
    assert logs(imported(ARPA.replace("hunt", word)), [["owls", word]]) == SCORES[:1]


@pytest.mark.parametrize("order", [1, 3, 8, 12])
def test_random_irregular_files_score_by_the_backoff_formula(imported, order):
    choose = random.Random(order)
    sections = [[(word,) for word in ("a", "b", "<s>", "</s>", "<unk>")]]
    sections += [
        list({tuple(choose.choices(["a", "b", "<unk>"], [5, 5, 1], k=n)): 0 for _ in range(3 * n)})
        for n in range(2, order + 1)
    ]
    text = "\\data\\\n" + "".join(f"ngram {n}={len(s)}\n" for n, s in enumerate(sections, 1))
    for n, section in enumerate(sections, 1):
        text += f"\\{n}-grams:\n"
        for ngram in section:
            text += f"{choose.uniform(-3, 0)}\t{' '.join(ngram)}\t{choose.uniform(-1, 0.5)}\n"
    text += "\\end\\\n"
    sentences = [choose.choices("abz", [5, 5, 1], k=choose.randrange(20)) for _ in range(200)]
    assert logs(imported(text), sentences) == list(map(BackoffModel(text).score, sentences))


def test_case_and_tokenizer_say_how_queries_are_read(imported):
    shouting = ARPA.replace("owls", "OWLS").replace("hunt", "HUNT")
    assert imported(shouting).score(["Owls hunt"]).oov.tolist() == [2]
    for options in {"case": "upper"}, {"case": "lower"}, {"tokenizer": "words"}:
        assert logs(imported(shouting, **options), ["Owls hunt"]) == SCORES[:1]


@pytest.mark.parametrize("words", [("Owls", "owls"), ("Owls", "OWLS")])
def test_words_that_fold_alike_are_not_merged(imported, caplog, words):
    model = imported(ARPA.replace("owls", words[0]).replace("hunt", words[1]), case="lower")
    assert model.info()["ngrams"] == [5, 3]
    assert "1 of its words fold to another" in caplog.text


def test_only_stored_smoothing_is_offered(imported):
    model = imported(ARPA)
    assert model.info()["smoothings"] == ["stored"]
    with pytest.raises(InvalidInput, match="no counts"):
        model.using("katz")


REFUSALS = {
    r"line 13: the file is truncated": ARPA[: ARPA.index("-0.4")],
    r"line 14: the file is truncated": ARPA[: ARPA.index("ls hunt")],
    r"line 16: the file is truncated": ARPA.replace("\\end\\\n", ""),
    r"line 12: .*after 5 entries.*says 6.*`ngram 1=5`": ARPA.replace("1=5", "1=6"),
    r"line 17: .*after 3 entries.*says 2": ARPA.replace("2=3", "2=2"),
    r"line 11: expected \\end\\ and found \\2-grams": ARPA.replace("ngram 2=3\n", ""),
    r"line 3: expected `ngram 2=COUNT`": ARPA.replace("2=3", "2=-3"),
    r"line 1: .*iARPA.*compile-lm": "iARPA\n\n" + ARPA,
    r"git lfs pull": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
    r"IRSTLM binary.*compile-lm": b"blmt 3 10",
    r"not an ngramd model, and not ARPA.*ngramd train": "owls hunt\n",
    r"line 1: .*not ARPA": "The mark is \\data\\.",
    r"line 14: .*'voles', which no 1-gram has": ARPA.replace("owls hunt", "owls voles"),
    r"line 14: .*the 2 word": ARPA.replace("owls hunt", "owls"),
    r"line 14: .*at most a weight": ARPA.replace("owls hunt", "owls hunt -1 -1"),
    r"line 9: .*backoff weight": ARPA.replace("-0.2\n", "nan\n"),
    r"line 9: byte 0xF6.*--encoding": ARPA.replace("owls", "möss").encode("cp1252"),
    r"line 14: the highest order is 12": "\\data\\\n"
    + "".join(f"ngram {n}=1\n" for n in range(1, 14)),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals_give_the_line_and_leave_nothing(imported, tmp_path, message):
    with pytest.raises(UnreadableFile, match=message):
        imported(REFUSALS[message])
    assert [path.name for path in tmp_path.iterdir()] == ["model.arpa"]


@pytest.mark.parametrize("number", ["0.5", "nan", "inf", "-", ".", "-0,4", "-1e", "-1e+", "-infin"])
def test_a_bad_probability_is_refused(imported, number):
    with pytest.raises(UnreadableFile, match=r"line 14: .*log10 probability"):
        imported(ARPA.replace("-0.4", number))


def test_a_file_of_several_blocks(imported):
    words = [f"word{number:03}" for number in range(400)]
    pairs = list(itertools.product(words, words))
    lines = ["\\data\\", "ngram 1=400", f"ngram 2={len(pairs)}", "\\1-grams:"]
    lines += [*(f"-3\t{word}" for word in words), "\\2-grams:"]
    lines += [f"-{number}e-5\t{a} {b}" for number, (a, b) in enumerate(pairs)]
    text = "\n".join([*lines, "\\end\\"])
    assert len(text) > _RUN_BYTES
    found = imported(text).probability(pairs).log10_probability
    assert np.allclose(found, -1e-5 * np.arange(len(pairs)), rtol=0, atol=1e-6)
    with pytest.raises(UnreadableFile, match=f"line {len(lines)}: "):
        imported(text.replace("word399 word399", "word399"))
