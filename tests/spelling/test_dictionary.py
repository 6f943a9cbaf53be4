"""Dictionaries, from users' files through a model file's attachments."""

import gzip
import itertools
import subprocess

import pytest

from ngramd.errors import NgramdError
from ngramd.spelling.dictionary import hunspell
from ngramd.spelling.dictionary.attachments import open_dictionary, read_dictionaries

AFF = """SET {}
FORBIDDENWORD !
NOSUGGEST ?
NEEDAFFIX _
ONLYINCOMPOUND O
CIRCUMFIX X
WORDCHARS '
PFX U Y 1
PFX U 0 un .
PFX G Y 1
PFX G 0 ge/X .
PFX L Y 1
PFX L 0 l' [aeiou]
SFX S Y 2
SFX S y ies [^aeiou]y
SFX S 0 s [^y]
SFX R Y 1
SFX R 0 er/S .
SFX T Y 1
SFX T 0 t/GX .
"""
COMPOUNDING = "COMPOUNDFLAG C\nCOMPOUNDMIN 2\n"
DIC = """12
city/S
lock/URC
lockers/!
tür/SC po:noun
tür/U
sag/_T
eau/L
bio/OC
darn/?S
Paris\t1
McCoy
a\\/b
"""
LISTED = (
    "city cities lock locker unlock unlocker unlockers tür türs untür gesagt eau Paris McCoy a/b"
)


def write_hunspell(folder, aff=AFF, dic=DIC, declared="UTF-8", encoding="utf-8", newline="\n"):
    (folder / "xx.aff").write_text(aff.format(declared), encoding, newline=newline)
    (folder / "xx.dic").write_text(dic, encoding, newline=newline)
    return folder / "xx.dic"


def opened(*paths, **options):
    attachments = read_dictionaries(paths, **options)
    return open_dictionary({name: memoryview(data) for name, data in attachments.items()})


def word_list(folder, data, name="words.txt"):
    (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder / name


@pytest.mark.parametrize(
    "saved",
    [
        {},
        {"encoding": "utf-8-sig", "newline": "\r\n"},
        {"declared": "ISO8859-1", "encoding": "latin-1"},
    ],
)
def test_the_forms_that_stand_alone_are_listed(tmp_path, saved):
    dictionary = opened(write_hunspell(tmp_path, **saved))
    assert dictionary.words() == dict.fromkeys(LISTED.split(), 0)
    assert dictionary.unsuggested() == {"darn", "darns"}
    assert all(map(dictionary.accepts, [*LISTED.split(), "darns", "l'eau", "l’eau", "tu\u0308r"]))
    assert not dictionary.compounds


def test_words_are_judged_as_the_hunspell_program_judges_them(tmp_path):
    dictionary = opened(write_hunspell(tmp_path, AFF + COMPOUNDING))
    starts = ["", "un", "ge", "bio", "tür", "locker"]
    stems = ["city", "citie", "lock", "tür", "sag", "eau", "bio", "darn", "paris", "mccoy"]
    words = list(map("".join, itertools.product(starts, stems, ["", "s", "er", "ers", "t"])))
    # Only Hunspell lets a compound end in a forbidden word.
    words = [word for word in words if word not in ("biolockers", "türlockers")]
    words += [*map(str.title, words), "PARIS", "MCCOY", "CITIES", "McCoy"]
    refused = subprocess.run(
        ["hunspell", "-l", "-i", "utf-8", "-d", tmp_path / "xx"],
        input="\n".join(words),
        env={"LC_ALL": "C.UTF-8"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout.split()
    assert [word for word in words if not dictionary.accepts(word)] == refused
    assert dictionary.compounds and dictionary.accepts("biotürs")
    assert "biotürs" not in dictionary.words()


def test_a_search_with_too_many_ways_to_cut_a_word_ends(tmp_path):
    aff = "COMPOUNDFLAG C\nCOMPOUNDMIN 1\nCHECKSHARPS\n"
    dictionary = opened(write_hunspell(tmp_path, aff, "2\na/C\naa/C\n"))
    assert dictionary.accepts("a" * 40)
    for word in "a" * 90 + "b", "a-" * 45 + "b", "SS" * 45, "İa", "a" * 101, "":
        assert not dictionary.accepts(word)


def test_rules_that_make_too_many_forms_list_every_stem_and_accept_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(hunspell, "MOST_FORMS", 3)
    dictionary = opened(write_hunspell(tmp_path, dic="3\nlock/UR\ncity/S\neau\n"))
    assert list(dictionary.words()) == ["lock", "city", "eau"]
    assert dictionary.compounds and dictionary.accepts("unlockers")


def test_rules_that_join_only_digits_make_no_compounds(tmp_path):
    aff = "COMPOUNDRULE 1\nCOMPOUNDRULE nt\n"
    assert not opened(write_hunspell(tmp_path, aff, "3\n2/n\n1st/t\nowl\n")).compounds
    assert opened(write_hunspell(tmp_path, aff, "2\nbarn/n\nowl/t\n")).compounds


@pytest.mark.parametrize(
    "data",
    [
        "owl\ncafé\nO'Neil",
        "\ufeff# birds\r\nowl \r\n\r\ncafe\u0301  # and more\r\nO’Neil\r\n",
        "owl\rcafé\rO'Neil\r".encode("utf-16"),
        "owl, café, O'Neil",
        "owl café\nO'Neil",
        '["owl", "café", "O\'Neil"]',
        "3\nowl\ncafé\nO'Neil",
        "OOoUserDict1\nlang: <none>\ntype: positive\n---\nowl\ncafé\nO'Neil\n",
        "personal_ws-1.1 en 3 utf-8\nowl\ncafé\nO'Neil\n",
        "owl\ncafé\nO'Neil\nchecksum_v1 = 0a1b",
    ],
)
def test_a_list_is_read_however_it_was_saved(tmp_path, data):
    words = opened(word_list(tmp_path, data, "custom.dic")).words()
    assert words == {"owl": 0, "café": 0, "O'Neil": 0}


@pytest.mark.parametrize(
    "data",
    [
        "owl\t1200\nmp3\t7",
        "owl 1,200\nmp3 7",
        "   1200 owl\n      7 mp3",
        'word,count\n"owl","1,200"\n"mp3","7"',
        "rank;word;count;class\n1;owl;1200;noun\n2;mp3;7;noun",
        "owl\t1.2e3\nmp3\t3\nmp3\t4",
    ],
)
def test_counts_are_read_in_any_layout(tmp_path, data):
    assert opened(word_list(tmp_path, data)).words() == {"owl": 1200, "mp3": 7}


def test_a_list_may_be_compressed_in_capitals_or_in_a_named_encoding(tmp_path):
    path = word_list(tmp_path, gzip.compress("OWL\nCAFÉ".encode("cp1252")), "words.txt.gz")
    assert opened(path, encoding="cp1252").words() == {"owl": 0, "café": 0}
    with pytest.raises(NgramdError, match="this is UTF-8, not cp1252"):
        opened(word_list(tmp_path, "café"), encoding="cp1252")


def test_a_word_may_gain_capitals_but_not_lose_them(tmp_path):
    dictionary = opened(word_list(tmp_path, "owl\nParis\niPhone"))
    assert all(map(dictionary.accepts, ["owl", "Owl", "OWL", "Paris", "PARIS", "IPHONE"]))
    assert not any(map(dictionary.accepts, ["oWl", "paris", "iphone", "owls"]))


def test_several_files_make_one_dictionary_whatever_their_order(tmp_path):
    paths = write_hunspell(tmp_path), word_list(tmp_path, "city 5\nowl 2")
    dictionary = opened(*paths)
    assert dictionary.accepts("owl") and dictionary.accepts("cities")
    assert dictionary.words()["city"] == 5
    assert dictionary.fingerprint == opened(paths[1], tmp_path / "xx.aff").fingerprint
    assert dictionary.fingerprint != opened(paths[0]).fingerprint
    assert open_dictionary({"pieces": b"other"}) is None


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda folder: folder / "none.dic", "Cannot find .*none.dic"),
        (lambda folder: word_list(folder, DIC, "lone.dic"), "needs its .aff file"),
        (lambda folder: word_list(folder, "owl\ncafé".encode("cp1252")), "line 2.*--encoding"),
        (lambda folder: word_list(folder, "owl".encode("utf-16-le")), "words.txt.*UTF-"),
        (lambda folder: word_list(folder, "# nothing\n12\n"), "has no words"),
        (lambda folder: write_hunspell(folder, dic="0\n"), "has no words"),
        (lambda folder: write_hunspell(folder, encoding="latin-1"), "is not in utf-8"),
        (lambda folder: write_hunspell(folder, declared="ISO8859-1"), "is not in iso8859-1"),
        (lambda folder: write_hunspell(folder, declared="RUNES"), "unknown encoding: RUNES"),
        (lambda folder: write_hunspell(folder, "SFX A Y many\n"), "not a Hunspell dictionary"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, make, message):
    with pytest.raises(NgramdError, match=message):
        read_dictionaries([make(tmp_path)])
