"""Files from KenLM's own `build_binary` must score as its module scores them."""

import gzip
import shutil
import struct

import numpy as np
import pytest

import ngramd
from ngramd.errors import InvalidInput, OutOfRoom, UnreadableFile
from ngramd.formats.kenlm import joining, recovery
from ngramd.model import model_name
from tests.formats.backoff import BackoffModel
from tests.formats.binaries import LAYOUTS, WORDS, build_binary, random_arpa, random_sentences

pytestmark = [
    pytest.mark.kenlm,
    pytest.mark.skipif(not shutil.which("build_binary"), reason="needs KenLM's build_binary"),
]

SENTENCES = [" ".join(each) for each in random_sentences(1, 100, [*WORDS, "unknown"])]
SENTENCES += [" ".join(each) for each in random_sentences(0, 100)]
TRIGRAMS = random_arpa(3)
MANY_WORDS = [f"w{number}" for number in range(700)]


def convert(binary, **options):
    return ngramd.import_model(binary, binary.with_name("imported.ngram"), force=True, **options)


def assert_scores_as_kenlm(model, binary, sentences=SENTENCES):
    import kenlm

    peer = kenlm.Model(str(binary))
    expected = [sum(log for log, _, _ in peer.full_scores(each)) for each in sentences]
    assert model.score(sentences).log10_probability == pytest.approx(expected, abs=1e-4)


def exported(model, folder):
    model.export(folder / "export.arpa", force=True)
    return BackoffModel((folder / "export.arpa").read_text("utf-8"))


@pytest.mark.parametrize("pruned", [False, True])
@pytest.mark.parametrize("order", [2, 3, 4, 5, 6])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_scores_as_in_kenlm(tmp_path, layout, order, pruned):
    binary = build_binary(tmp_path, random_arpa(order, pruned), layout)
    assert_scores_as_kenlm(convert(binary), binary)


@pytest.mark.parametrize("pruned", [False, True])
@pytest.mark.parametrize("layout", ["probing", "compressed"])
def test_export_gives_the_ngrams_of_the_arpa_file_and_only_fillers_besides(
    tmp_path, layout, pruned
):
    arpa = random_arpa(5, pruned)
    original, found = (
        BackoffModel(arpa),
        exported(convert(build_binary(tmp_path, arpa, layout)), tmp_path),
    )
    suffixes = {ngram[start:] for ngram in original.logs for start in range(len(ngram))}
    assert found.logs.keys() == suffixes
    assert (len(suffixes) > len(original.logs)) == pruned
    for ngram in suffixes - {("<s>",)}:
        assert found.logs[ngram] == pytest.approx(original.log10(ngram), abs=2e-6)
        assert found.backoffs[ngram] == pytest.approx(original.backoffs.get(ngram, 0), abs=2e-6)


@pytest.mark.parametrize("layout", ["probing", "compressed"])
def test_a_file_that_is_read_in_many_small_steps(tmp_path, monkeypatch, layout):
    for name, value in {
        "_BATCH_PAIRS": 3000,
        "_MANY_PAIRS": 500,
        "_REGION_BYTES": 64,
        "_SHORTEST_SIDE": 3,
        "_MIDDLES_AT_ONCE": 300,
    }.items():
        monkeypatch.setattr(joining, name, value)
    monkeypatch.setattr(recovery, "_KEYS_AT_ONCE", 500)
    monkeypatch.setattr("ngramd.formats.reversed_trie.BLOCK_NGRAMS", 97)
    monkeypatch.setattr("ngramd.training.from_backoff._SLICE", 101)
    monkeypatch.setattr("ngramd.formats.kenlm.probing.Probing._without_shortcuts", None)
    arpa = random_arpa(4, words=MANY_WORDS, sentences=600)
    found = exported(convert(build_binary(tmp_path, arpa, layout)), tmp_path)
    assert found.logs == pytest.approx(BackoffModel(arpa).logs | {("<s>",): -99}, abs=2e-6)


def test_a_bigram_that_was_taken_for_another_is_found_after_all(tmp_path, monkeypatch):
    """Two bigrams can have one key only in a huge vocabulary, so here one guess is spoilt."""
    find_bigrams = recovery.find_bigrams

    def spoilt(*arguments):
        bigrams = find_bigrams(*arguments)
        bigrams[(bigrams == [3, 3]).all(axis=1)] = 0  # <unk> <unk> for owls owls
        return bigrams

    monkeypatch.setattr(recovery, "find_bigrams", spoilt)
    found = exported(convert(build_binary(tmp_path, TRIGRAMS)), tmp_path)
    assert found.logs.keys() == BackoffModel(TRIGRAMS).logs.keys() | {("<unk>", "<unk>")}


@pytest.mark.parametrize("layout", ["probing", "trie"])
@pytest.mark.parametrize("flags", [["-u", "-7"], ["-p", "1.1"], ["-p", "7.3"]])
def test_options_of_the_builder_and_a_model_without_unk(tmp_path, layout, flags):
    lines = [line for line in TRIGRAMS.split("\n") if "<unk>" not in line]
    lines[1] = f"ngram 1={len(WORDS) + 2}"
    binary = build_binary(tmp_path, "\n".join(lines), layout, *flags)
    assert_scores_as_kenlm(convert(binary), binary)


def test_an_ngram_that_the_arpa_file_repeats(tmp_path):
    lines = TRIGRAMS.split("\n")
    for n, first in (3, lines.index("\\3-grams:") + 1), (2, lines.index("\\2-grams:") + 1):
        lines.insert(first, lines[first].replace("-", "-1", 1))
        lines[n] = f"ngram {n}={int(lines[n].partition('=')[2]) + 1}"
    binary = build_binary(tmp_path, "\n".join(lines))
    assert_scores_as_kenlm(convert(binary), binary)


@pytest.mark.parametrize("layout", ["probing", "both"])
def test_a_word_list_names_the_words_of_a_scorer(tmp_path, layout):
    binary, words = build_binary(tmp_path, TRIGRAMS, layout, "-v"), tmp_path / "words.txt"
    scorer = tmp_path / "model.scorer"
    scorer.write_bytes(binary.read_bytes() + struct.pack("<iiBdd", 0x54524945, 6, 0, 0.9, 1.2))
    with pytest.raises(InvalidInput, match=r"only hashes of its words.*--word-list"):
        convert(scorer)
    words.write_text("\n".join(WORDS[2:]), "utf-8")
    with pytest.raises(InvalidInput, match=f"lacks 2 of the {len(WORDS) + 2} words"):
        convert(scorer, word_list=words)
    words.write_text("spare " + " \r\n".join(WORDS), "utf-8-sig")
    assert_scores_as_kenlm(convert(scorer, word_list=words), binary)
    table = tmp_path / "words.csv"
    table.write_text("word,count\n" + "".join(f'"{word}",3\n' for word in WORDS), "utf-8")
    assert_scores_as_kenlm(convert(scorer, word_list=table), binary)


def test_words_in_another_encoding(tmp_path, caplog):
    binary = build_binary(tmp_path, TRIGRAMS.encode("cp1252"))
    assert convert(binary, encoding="cp1252").score(["möss"]).oov.tolist() == [0]
    assert not caplog.text
    assert_scores_as_kenlm(convert(binary), binary)
    assert r"1 of its words, such as m\xf6ss, are not valid utf-8" in caplog.text


def test_load_takes_a_compressed_binary(tmp_path, monkeypatch):
    monkeypatch.setenv("NGRAMD_CACHE_DIR", str(tmp_path / "cache"))
    binary, packed = build_binary(tmp_path, TRIGRAMS), tmp_path / "en.arpa.bin.gz"
    packed.write_bytes(gzip.compress(binary.read_bytes()))
    assert_scores_as_kenlm(ngramd.load(packed), binary)


def test_the_names_under_which_binaries_are_served():
    names = {
        "en.arpa.bin": "en",
        "en-us.lm.bin": "en-us",
        "5gram.binary": "5gram",
        "a.b.KLM": "a.b",
    }
    assert {file: model_name(file) for file in names} == names


def test_recovery_says_what_memory_it_needs(tmp_path, monkeypatch):
    monkeypatch.setattr("ngramd.formats.kenlm.probing._JOIN_BYTES", 1 << 21)
    binary = build_binary(tmp_path, TRIGRAMS)
    with pytest.raises(OutOfRoom, match=r"give --memory \d+M") as caught:
        convert(binary, memory="400M")
    assert convert(binary, memory=str(caught.value).split()[-1].rstrip(".")).order == 3


def test_recovery_shows_its_progress(tmp_path, capsys):
    convert(build_binary(tmp_path, TRIGRAMS), progress=True)
    assert "Recovering 3-grams" in capsys.readouterr().err


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_that_is_cut_anywhere_is_called_truncated(tmp_path, layout):
    binary = build_binary(tmp_path, TRIGRAMS, layout)
    content = binary.read_bytes()
    for size in [40, 100, *range(120, len(content), len(content) // 15), len(content) - 1]:
        binary.write_bytes(content[:size])
        with pytest.raises(UnreadableFile, match=r"model\.bin is truncated: .* Get it again"):
            convert(binary)


def before_words(content, distance, new):
    at = content.index(b"<unk>\0") - distance
    return content[:at] + new + content[at + len(new) :]


def with_a_wrong_key(content):
    """The last table has slots of 12 bytes, each starting with its key."""
    end = content.index(b"<unk>\0")
    distance = next(d for d in range(12, 999, 12) if any(content[end - d : end - d + 8]))
    return before_words(content, distance, b"wrongkey")


DAMAGE = [
    ("probing", lambda c: b"", "is empty: let what writes it finish"),
    ("probing", lambda c: c[:33] + b" incomplete\n".ljust(99, b"\0"), "unfinished: `build_binary`"),
    ("probing", lambda c: c.replace(b"version 5", b"version 4"), "not of format version 5"),
    ("probing", lambda c: c[:88] + b"\x0d" + c[89:], "has order 13"),
    ("probing", lambda c: c[:96] + b"\x06" + c[97:], "damaged: its header"),
    ("probing", lambda c: c.replace(b"owls", b"owle"), "damaged: its words are not those"),
    ("probing", lambda c: before_words(c, 600, bytes(600)), "as many 3-grams as it states"),
    ("probing", with_a_wrong_key, "damaged: some keys of its 3-grams belong to no n-gram"),
    ("trie", lambda c: before_words(c, 200, b"\xff" * 100), "damaged: one of its 3-grams has a"),
    ("trie", lambda c: before_words(c, 200, bytes(100)), "damaged: its 3-grams are out of order"),
    ("trie", lambda c: c[:328] + b"\xff" * 8 + c[336:], "damaged: the pointers to its 2-grams"),
    ("trie", lambda c: c[:320] + np.float32("nan").tobytes() + c[324:], "no log10 probabilities"),
]


@pytest.mark.parametrize(("layout", "damage", "message"), DAMAGE, ids=[row[2] for row in DAMAGE])
def test_damage_is_named_and_leaves_nothing(tmp_path, layout, damage, message):
    binary = build_binary(tmp_path, TRIGRAMS, layout)
    binary.write_bytes(damage(binary.read_bytes()))
    with pytest.raises(UnreadableFile, match=message):
        convert(binary)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.bin", "source.arpa"]
