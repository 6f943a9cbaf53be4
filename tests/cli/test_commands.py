import json
import math
from pathlib import Path

import pytest

A_B, Z = -1.2379861, -1.9156792  # log10 of the sentences `a b` and `z` in abc.ngram


def objects(result):
    return list(map(json.loads, result.stdout.splitlines()))


def test_train_says_what_it_made_and_which_discounts_fell_back(ngramd):
    result = ngramd("train", "-", "-o", "m.ngram", "--order", "3", stdin="owls hunt mice\n")
    assert result.stdout == ""
    assert "Wrote m.ngram: order 3, 5 words" in result.stderr
    assert "at order 1, 2, 3" in result.stderr


def test_train_replaces_a_model_only_with_force(ngramd):
    assert "--force" in ngramd("train", "abc.txt", "-o", "abc.ngram", status=1).stderr
    result = ngramd("train", "abc.txt", "-o", "abc.ngram", "--force", "--json", "--progress")
    assert objects(result)[0]["order"] == 5
    assert "Counting" in result.stderr


@pytest.mark.parametrize(
    ("text", "options", "ngrams"),
    [
        ("a b\na b\na c\n", "--order 2 --prune 0,1", [6, 3]),
        ("a b\na b\na c\n", "--order 1 --min-count 2", [5]),
        ("a b\na b\na c\n", "--order 1 --vocabulary-size 1", [4]),
        ("a A\n", "--order 1 --keep-case --memory 512M", [5]),
        ("Go\non. Go on.\n", "--order 2 --prose", [6, 4]),
        ('{"t": "a"}\n', "--order 2 --jsonl t", [4, 2]),
        ('{"t": {"u": "a"}}\n', "--order 2 --field t.u", [4, 2]),
        ("owls hunt\t3\nowls nap\t1\n", "--counts", [6, 2]),
        ("d\n", "--base abc.ngram", [7, 9]),
    ],
)
def test_train_passes_its_options_on(ngramd, text, options, ngrams):
    result = ngramd("train", "-", "-o", "m.ngram", "--json", *options.split(), stdin=text)
    assert objects(result)[0]["ngrams"] == ngrams


def test_info_finds_a_model_by_its_name(ngramd):
    Path("models").mkdir()
    Path("abc.ngram").rename("models/abc.ngram")
    (info,) = objects(ngramd("info", "abc", "--json"))
    assert (info["name"], info["ngrams"]) == ("abc", [6, 7])
    assert ["ngrams", "6", "7"] in map(str.split, ngramd("info", "abc").stdout.splitlines())


def test_score_writes_a_row_for_each_sentence(ngramd):
    result = ngramd("score", "abc.ngram", stdin="a b\r\n\r\nz".encode("utf-16"))
    assert result.stdout == "-1.237986\t2.5862\t3\t0\ta b\n-1.915679\t9.07485\t2\t1\tz\n"


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        ([], "a b", A_B),
        (["--no-bos", "--no-eos"], "a b", -1.1960416),
        (["--oov-penalty", "2"], "z", Z - 2),
        (["--smoothing", "mle"], "a b", math.log10(2 / 3 * 1 / 2 * 1 / 2)),
        (["--smoothing", "mle"], "z", None),
        (["--smoothing", "mle", "--order", "1"], "a", math.log10(2 / 9 * 3 / 9)),
        (["--smoothing", '{"name": "lidstone", "k": 2}', "--no-eos"], "a", math.log10(4 / 13)),
    ],
)
def test_score_takes_its_options(ngramd, options, text, expected):
    (result,) = objects(ngramd("score", "abc.ngram", "--json", *options, stdin=text))
    assert result["log10_probability"] == pytest.approx(expected)


def test_detail_gives_each_token(ngramd):
    (result,) = objects(ngramd("score", "abc.ngram", "--json", "--detail", stdin="a z"))
    assert [term["token"] for term in result["terms"]] == ["a", "z", "</s>"]
    assert "\t-1.301030\t1\tz\n" in ngramd("score", "abc.ngram", "--detail", stdin="a z").stdout


def test_perplexity_of_sentences(ngramd):
    (result,) = objects(ngramd("perplexity", "abc.ngram", "--json", stdin="a b\nz\n"))
    assert result["perplexity"] == pytest.approx(4.273002)
    assert " 2.905085\n" in ngramd("perplexity", "abc.ngram", stdin="a b\nz\n").stdout


def test_each_record_is_scored(ngramd):
    Path("1.jsonl").write_text('{"url": "x", "text": "a b"}\n')
    Path("2.jsonl").write_text('{"url": "y", "text": "z"}\n')
    arguments = "abc.ngram", "1.jsonl", "2.jsonl", "--jsonl", "text", "--json"
    each = objects(ngramd("score", *arguments, "--id", "url"))
    assert {r["id"]: r["log10_probability"] for r in each} == pytest.approx({"x": A_B, "y": Z})
    (total,) = objects(ngramd("perplexity", *arguments))
    assert [result["id"] for result in total["results"]] == [1, 2]
    assert total["perplexity"] == pytest.approx(4.273002)


def test_every_command_takes_a_field(ngramd):
    Path("a.csv").write_text("url,text\nx,a b\n")
    table = "abc.ngram", "a.csv", "--field", "text"
    assert ngramd("score", *table, "--id", "url").stdout == '-1.237986\t2.5862\t3\t0\t"x"\n'
    assert objects(ngramd("perplexity", *table, "--json"))[0]["tokens"] == 3
    assert "2.59" in ngramd("tune", *table, "--method", "modified_kneser_ney").stdout
    assert ngramd("segment", *table).stdout == "a b\n"
    assert ngramd("correct", *table).stdout == "url,text\nx,a b\n"
    assert "--field" in ngramd("train", "a.csv", "-o", "m.ngram", status=1).stderr


def test_prose_is_cut_by_the_models_language(ngramd):
    text = "Er kam am 3. Mai. Sie blieb."
    ngramd("train", "-", "-o", "de.ngram", "--prose", "--language", "de", stdin=text)
    scored = objects(ngramd("score", "de.ngram", "--prose", "--json", stdin=text))
    assert [result["text"] for result in scored] == ["Er kam am 3. Mai.", "Sie blieb."]
    assert ngramd("next", "de.ngram", "am 3.", "-k", "1").stdout.startswith("Mai")


def test_next_words(ngramd):
    assert ngramd("next", "abc.ngram", "a", "-k", "2").stdout == "b\t0.371429\nc\t0.371429\n"
    (result,) = objects(ngramd("next", "abc.ngram", "a", "--all", "--json"))
    assert [word["word"] for word in result["words"]] == ["b", "c", "</s>", "a", "<unk>"]


def test_a_mixture_gives_the_first_model_the_remaining_weight(ngramd):
    ngramd("train", "-", "-o", "ac.ngram", "--tokenizer", "whitespace", stdin="a c\n")
    options = "--mix", "ac.ngram", "0.3", "--smoothing", "mle", "-k", "1"
    assert ngramd("next", "abc.ngram", "a", *options).stdout == "c\t0.65\n"  # 0.7 / 2 + 0.3


def test_generate_repeats_with_a_seed(ngramd):
    arguments = "generate", "abc.ngram", "--seed", "1", "--count", "20", "--smoothing", "mle"
    lines = ngramd(*arguments).stdout.splitlines()
    assert lines == [result["text"] for result in objects(ngramd(*arguments, "--json"))]
    assert len(lines) == 20
    assert set(lines) <= {"a b", "a c", "b c", "a b c", "b"}


def test_export_and_import(ngramd):
    ngramd("export", "abc.ngram", "-o", "abc.arpa.gz")
    ngramd("import", "abc.arpa.gz", "-o", "file.ngram")
    piped = ngramd("export", "abc.ngram", "-o", "-").stdout
    ngramd("import", "-", "-o", "piped.ngram", "--case", "upper", stdin=piped)
    for model in "file.ngram", "piped.ngram":
        (result,) = objects(ngramd("score", model, "--json", stdin="a b"))
        assert result["log10_probability"] == pytest.approx(A_B, abs=1e-5)


def test_correct_and_segment(ngramd):
    ngramd("train", "-", "-o", "owls.ngram", stdin="owls hunt mice\ncats nap\n" * 30)
    text = "\ufeffOwls  hnut mice\r\n\r\n🎉 42".encode()
    assert ngramd("correct", "owls.ngram", stdin=text).stdout_bytes == text.replace(
        b"hnut", b"hunt"
    )
    assert ngramd("correct", "owls.ngram", "--ignore", "hnut", stdin=text).stdout_bytes == text
    first, second = objects(ngramd("correct", "owls.ngram", "--json", stdin=text))
    assert ([edit["start"] for edit in first["edits"]], second["edits"]) == ([6], [])
    assert ngramd("segment", "owls.ngram", stdin="owlshuntmice").stdout == "owls hunt mice\n"


def test_tune_stores_the_best_method(ngramd):
    Path("held.txt").write_text("a b\nb a z\n")
    (result,) = objects(ngramd("tune", "abc.ngram", "held.txt", "--save", "--json"))
    (after,) = objects(ngramd("perplexity", "abc.ngram", "held.txt", "--json"))
    assert after["perplexity"] == pytest.approx(result["methods"][0]["perplexity_after"])
    table = ngramd("tune", "abc.ngram", "held.txt", "--method", "lidstone").stdout
    assert [line.split()[0] for line in table.splitlines()] == ["method", "lidstone"]


def test_tune_names_the_default_that_it_stored(ngramd):
    methods = "--method", "mle", "--method", "katz"
    result = ngramd("tune", "abc.ngram", "abc.txt", *methods, "--save")
    assert result.stdout.splitlines()[1].startswith("mle") and "with katz" in result.stderr


def test_only_derived_orders_are_announced(ngramd):
    command = "train", "-", "--counts", "-o", "counted.ngram", "--force"
    assert "lists order 1: derived" in ngramd(*command, stdin="a b\t3\n").stderr
    assert "derived" not in ngramd(*command, stdin="a\t3\nb\t3\na b\t3\n").stderr


def test_a_name_stands_for_the_file_that_would_be_served(ngramd):
    ngramd("export", "abc.ngram", "-o", "models/abc.arpa")
    Path("abc.ngram").rename("models/abc.ngram")
    assert objects(ngramd("info", "abc", "--json"))[0]["source"] == "text"


def test_tune_fits_mixture_weights(ngramd):
    ngramd("train", "-", "-o", "x.ngram", "--tokenizer", "whitespace", stdin="x y\n")
    (result,) = objects(ngramd("tune", "abc.ngram", "abc.txt", "--mix", "x.ngram", "--json"))
    assert result["weights"][0] > 0.9


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("score missing.ngram", 1, "Cannot read missing.ngram"),
        ("score abc.ngram abc.txt --id url", 2, "give --field"),
        ("score abc.txt", 1, "not an ngramd model"),
        ("score abc.ngram missing.txt", 1, "Cannot find missing.txt"),
        ("score abc.ngram abc.ngram", 1, "a binary file"),
        ("score abc.ngram --smoothing best", 1, "This model offers"),
        ("score abc.ngram --smoothing {best", 2, "not JSON"),
        ("score abc.ngram --order 3", 1, "from 1 to 2"),
        ("score abc.ngram --mix abc.ngram 1", 2, "less than 1"),
        ("score abc.ngram abc.txt --jsonl text", 1, "line 1: this is not JSON"),
        ("perplexity abc.ngram --smoothing stupid_backoff", 1, "no perplexity"),
        ("train abc.txt -o m.ngram --prune a", 2, "0,0,1"),
        ("train abc.txt -o m.ngram --order 13", 1, "from 1 to 12"),
        ("train abc.txt -o m.ngram --memory lots", 1, "512M"),
        ("train abc.txt -o abc.txt/m.ngram", 1, "abc.txt"),
        ("train - -o m.ngram", 1, "no words"),
        ("import abc.txt -o m.ngram", 1, "not ARPA"),
        ("import abc.txt -o m.ngram --case title", 1, "keep, lower, upper"),
    ],
)
def test_mistakes_get_a_message(ngramd, command, status, message):
    result = ngramd(*command.split(), stdin="", status=status)
    assert message in result.stderr
    assert result.stdout == ""
