import gzip

import pytest

import ngramd
from ngramd.errors import InvalidInput, UnreadableFile
from ngramd.text.counts import read_counts
from tests.text.saving import as_parquet, saved, sentences, tarred, zipped

FILES = {
    "./books/a.txt": b"owls hunt",
    "books/.DS_Store": b"\0\0\0\1Bud1",
    "books/b.txt.gz": gzip.compress("möss nap\n".encode("utf-16")),
    "books/more.zip": zipped({"d.txt": b"cats sit\n", "c.txt": b"voles hide\n"}),
    "__MACOSX/books/._a.txt": b"\0\5\x16\7",
}
SENTENCES = ["owls hunt", "möss nap", "voles hide", "cats sit"]
ARCHIVES = {
    "all.zip": zipped({"books/": b"", **FILES}),
    "ALL.ZIP": zipped(FILES),
    "all.tar": tarred(FILES),
    "all.tar.gz": tarred(FILES, "gz"),
    "all.tgz": tarred(FILES, "gz"),
    "all.tar.bz2": tarred(FILES, "bz2"),
    "all.tar.xz": tarred(FILES, "xz"),
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_is_read_as_the_folder_that_it_holds(tmp_path, name):
    for member, content in FILES.items():
        saved(tmp_path / "folder", content, member)
    assert sentences(saved(tmp_path, ARCHIVES[name], name)) == SENTENCES
    assert sentences(tmp_path / "folder") == SENTENCES


def test_an_archive_trains_the_model_of_its_text(tmp_path):
    model = ngramd.train(files=saved(tmp_path, ARCHIVES["all.tgz"], "all.tgz"))
    assert model.fingerprint == ngramd.train(SENTENCES).fingerprint


def test_each_members_name_gives_its_format(tmp_path):
    files = {
        "a.csv": b"t\nowls\n",
        "b.jsonl": b'{"t": "mice"}',
        "c.parquet": as_parquet([{"t": "x"}]),
    }
    assert sentences(saved(tmp_path, tarred(files), "a.tar"), field="t") == ["owls", "mice", "x"]


def test_an_error_names_the_member(tmp_path):
    with pytest.raises(UnreadableFile, match=r"a\.zip/b/c\.txt, line 2: byte 0xF6"):
        sentences(saved(tmp_path, zipped({"b/c.txt": b"owls\nm\xf6ss"}), "a.zip"))


def test_a_damaged_archive_never_passes_for_a_shorter_one(tmp_path):
    files = {"a.txt": b"owls hunt\n", "b.txt": b"voles hide\n"}
    tar, packed = tarred(files), tarred(files, "gz")
    second_header = 1024
    for name, content in [
        ("a.tar", tar[:second_header]),
        ("a.tar", tar[: second_header + 100]),
        ("a.tar", tar[: second_header + 515]),
        ("a.tar", tar[:second_header] + b"?" + tar[second_header + 1 :]),
        ("a.tgz", packed[:-8] + bytes(8)),
        ("a.zip", zipped(files)[:-30]),
    ]:
        with pytest.raises(UnreadableFile, match="cut short or damaged"):
            sentences(saved(tmp_path, content, name))


def test_an_empty_archive_is_refused(tmp_path):
    with pytest.raises(UnreadableFile, match="no files"):
        sentences(saved(tmp_path, zipped({".hidden": b"owls"}), "a.zip"))


def test_an_archive_of_counts_leaves_out_what_a_folder_does(tmp_path):
    names = "README 1gms/vocab 1gms/vocab_cs 1gms/total 2gms/2gm.idx".split()  # noqa: SIM905
    path = saved(tmp_path, tarred(dict.fromkeys(names, b"owl\t3\n")), "web.tar")
    assert [(ngrams, list(counts)) for ngrams, counts in read_counts(path)] == [(["owl"], [3])]


def test_linked_folders_are_read_once(tmp_path):
    saved(tmp_path, "owls", "corpus/own/a.txt")
    saved(tmp_path, "mice", "elsewhere/b.txt")
    for link, target in {
        "x": "elsewhere",
        "y": "elsewhere",
        "z": "corpus/own",
        "up": "corpus",
    }.items():
        (tmp_path / "corpus" / link).symlink_to(tmp_path / target)
    assert sentences(tmp_path / "corpus") == ["owls", "mice"]
    assert sentences(tmp_path / "corpus/*/?.txt") == ["owls", "mice"]
    (tmp_path / "corpus/unmounted").symlink_to(tmp_path / "nowhere")
    with pytest.raises(UnreadableFile, match=r"Cannot find .*unmounted"):
        sentences(tmp_path / "corpus")


def test_zstd_is_written_and_read(tmp_path):
    model = ngramd.train(SENTENCES, order=2)
    model.export(tmp_path / "m.arpa.zst")
    assert (tmp_path / "m.arpa.zst").read_bytes().startswith(b"\x28\xb5\x2f\xfd")
    imported = ngramd.import_arpa(tmp_path / "m.arpa.zst", tmp_path / "m.ngram")
    assert imported.info()["ngrams"] == model.info()["ngrams"]
    with pytest.raises(InvalidInput, match=r"use one of \.gz"):
        model.export(tmp_path / "m.arpa.lz4")
