import gzip
from collections import Counter

import pytest

from ngramd.errors import UnreadableFile
from ngramd.text.counts import BATCH_ROWS, count_files, read_counts

EXPECTED = {"owls hunt": 5_000_000_000, "yes , 1984": 12}


def totals(folder, text, encoding="utf-8"):
    path = folder / "counts.txt"
    path.write_bytes(text.encode(encoding))
    summed = Counter()
    for ngrams, counts in read_counts(str(path)):
        for ngram, count in zip(ngrams, counts.tolist(), strict=True):
            summed[ngram] += count
    return summed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "owls hunt\t5000000000\nyes , 1984\t12",
        "owls hunt 5000000000\r\n\r\nyes , 1984   12 \r\n",
        "owls\thunt\t5000000000\t\nyes\t,\t1984\t12\t\n",
        "5000000000 owls hunt\n     12 yes , 1984\n",
        'owls hunt,5000000000\n"yes , 1984",12\n',
        'ngram,freq\nowls hunt,5000000000\n"yes , 1984",12\n,\n',
        'Counts, 2024\n\n,Count,Phrase,share\n0,"5,000,000,000",owls hunt,.9\n1,12,"yes , 1984",.1',
        "sep=;\nngram;Freq\nowls hunt;5 000 000 000\nyes , 1984;12\nngram;Freq\nnever;0\n",
        'ngram\tcount\n"owls hunt"\t5e+09\n"yes , 1984"\t12.0\n',
        "Counted in 2024\nowls hunt\t5000000000\nyes , 1984\t12\n",
        "word count\nowls hunt 5000000000\nyes , 1984 12\n",
        "owls hunt\t1990\t4999999999\t7\nowls hunt\t1991\t1\t1\nowls_NOUN hunt\t1991\t1\t1\n"
        "yes , 1984\t2000\t12\t3\n",
        'owls hunt,1990,5000000000,7\n"yes , 1984",2000,12,3\n',
        "owls hunt\t1990,4999999999,7\t1991,1,1\n_NOUN_ hunt\t1991,1,1\nyes , 1984\t2000,12,3\n",
    ],
)
def test_every_layout_gives_the_same_counts(tmp_path, text, encoding):
    assert totals(tmp_path, text, encoding) == EXPECTED


def test_numbered_columns_make_one_ngram(tmp_path):
    assert totals(tmp_path, "rank,word1,word2,n\n1,owls,hunt,3\n") == {"owls hunt": 3}


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize(
    "rows",
    ["1,owl,900\n2,vole,80", "owl,900,40\nvole,80,7", "1,owl,0.9\n2,vole,0.1", "1,owl,hunt,9"],
)
def test_a_second_column_of_numbers_asks_for_a_header(tmp_path, rows, separator):
    with pytest.raises(UnreadableFile, match=r"several numbers.*Add a header"):
        totals(tmp_path, rows.replace(",", separator))


def test_a_header_of_unknown_names_must_leave_no_doubt(tmp_path):
    assert totals(tmp_path, "ord;antal\nuggla;3\n") == {"uggla": 3}
    assert totals(tmp_path, "ord;klass;antal\nuggla;NN;3\n") == {"uggla": 3}
    with pytest.raises(UnreadableFile, match="is named count"):
        totals(tmp_path, "mot;classe;nombre\nhibou;NN;3\n")


def test_a_row_of_totals_is_no_word(tmp_path):
    assert totals(tmp_path, "owl,3\ntotal,2\nTotal,5\n") == {"owl": 3, "total": 2}


def test_a_column_of_bad_counts_is_not_blamed_on_its_header(tmp_path):
    with pytest.raises(UnreadableFile, match=r"line 2: .*the count '1\.200'"):
        totals(tmp_path, "word;count\nowl;1.200\n")


def test_numbers_may_be_words(tmp_path):
    assert totals(tmp_path, "1 owl\t9\n2 owls\t8\n") == {"1 owl": 9, "2 owls": 8}
    assert totals(tmp_path, "      9 1 owl\n     18 2 owls\n") == {"1 owl": 9, "2 owls": 18}
    assert totals(tmp_path, "17 4 9\n17 5 8\n") == {"17 4": 9, "17 5": 8}
    assert totals(tmp_path, "rank,word,count\n1,owl,900\n") == {"owl": 900}


@pytest.mark.parametrize("header", ["", "word,count\n"])
@pytest.mark.parametrize("row", ["owl,1,200", "yes , owls,3"])
def test_an_unquoted_comma_is_refused(tmp_path, header, row):
    with pytest.raises(UnreadableFile, match="a cell too many"):
        totals(tmp_path, f"{header}vole,3\nmouse,2\n{row}\n")


def test_odd_tokens_are_kept(tmp_path):
    ngrams = ["count", '" hi "', '"', "10\xa0kg", "\u3000", "a,b;c", "7"]
    text = "".join(f"{ngram}\t2\n" for ngram in ngrams)
    assert totals(tmp_path, text) == dict.fromkeys(ngrams, 2)


def test_google_sentence_markers(tmp_path):
    assert totals(tmp_path, "_START_ Go _END_\t1990\t2\t1\n") == {"<s> Go </s>": 2}


@pytest.mark.parametrize("count", ["-3", "1.5", "1.000", "9" * 19, "1e99", "NaN"])
@pytest.mark.parametrize("line", [1, 3])
def test_a_bad_count_is_refused_with_its_line(tmp_path, count, line):
    rows = ["owls\t1", "mice\t2"]
    rows.insert(line - 1, f"voles\t{count}")
    with pytest.raises(UnreadableFile, match=f"line {line}: .*the count"):
        totals(tmp_path, "\n".join(rows))


def test_plain_text_is_refused(tmp_path):
    with pytest.raises(UnreadableFile, match=r"line 1.*an n-gram and its count"):
        totals(tmp_path, "owls hunt mice\nvoles hide\n")


def test_rows_come_in_batches(tmp_path):
    path = tmp_path / "counts.gz"
    path.write_bytes(gzip.compress(b"owl\t1\n" * (BATCH_ROWS + 1)))
    assert [len(ngrams) for ngrams, _ in read_counts(str(path))] == [BATCH_ROWS, 1]


def test_a_web_1t_folder_gives_each_count_once(tmp_path):
    wanted = ["data/1gms/vocab.gz", "data/2gms/2gm-0000.gz"]
    others = ["data/1gms/vocab_cs.gz", "data/1gms/total", "data/2gms/2gm.idx", "index.html"]
    for name in wanted + others:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    expected = [str(tmp_path / name) for name in wanted]
    assert count_files([tmp_path]) == expected
    assert count_files(sorted(tmp_path.glob("data/*/*"))) == expected
