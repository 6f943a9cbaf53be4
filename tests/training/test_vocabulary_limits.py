from collections import Counter

import pytest

from ngramd import InvalidInput
from tests.corpora import ZIPF, train

SENTENCES = ZIPF.sentences[:300]
FREQUENCIES = Counter(word for sentence in SENTENCES for word in sentence)
COMMONEST = sorted(FREQUENCIES, key=lambda word: (-FREQUENCIES[word], word))


def words_of(model):
    return set(model.scorer.vocabulary.words()) - {"<s>", "</s>", "<unk>"}


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"min_count": 3}, {word for word, count in FREQUENCIES.items() if count >= 3}),
        ({"min_count": 10**6}, set()),
        ({"vocabulary_size": 150}, set(COMMONEST[:150])),
        ({"vocabulary_size": 10**6}, set(COMMONEST)),
        ({"word_list": COMMONEST[::3]}, set(COMMONEST[::3])),
        ({"word_list": COMMONEST[::3], "vocabulary_size": 2}, {COMMONEST[0], COMMONEST[3]}),
    ],
    ids=["count", "nothing", "size", "everything", "list", "list and size"],
)
def test_a_limit_equals_writing_unk_for_the_other_words(options, kept):
    limited = train(SENTENCES, order=3, **options)
    rewritten = train([[w if w in kept else "<unk>" for w in s] for s in SENTENCES], order=3)
    assert words_of(limited) == kept
    assert limited.perplexity(ZIPF.sentences) == rewritten.perplexity(ZIPF.sentences)


def test_a_word_list_is_folded_and_closes_the_vocabulary(tmp_path):
    (tmp_path / "words.txt").write_bytes("Owls\r\n\r\nhunt \r\nvoles\r\n".encode("utf-8-sig"))
    model = train(["owls hunt mice"], tokenizer="words", word_list=tmp_path / "words.txt")
    assert words_of(model) == {"owls", "hunt", "voles"}
    scores = model.score(["owls hunt voles", "owls hunt mice"])
    assert scores.oov.tolist() == [0, 1]
    assert scores.probability.min() > 0


def test_a_minimum_count_is_of_the_folded_word():
    assert words_of(train(["Owls hunt", "owls nap"], tokenizer="words", min_count=2)) == {"owls"}


def test_count_files_can_be_limited(tmp_path):
    (tmp_path / "counts.txt").write_text("owls\t9\nhunt\t2\nnap\t1\nowls hunt\t2\nowls nap\t1\n")
    model = train(files=tmp_path, counts=True, vocabulary_size=1)
    assert words_of(model) == {"owls"}
    assert model.probability([("owls", "zzq")]).count.tolist() == [3]


@pytest.mark.parametrize("options", [{"min_count": 0}, {"vocabulary_size": 0}])
def test_a_limit_below_one_is_refused(options):
    with pytest.raises(InvalidInput, match="1 or more"):
        train(SENTENCES, **options)


def test_a_word_list_with_a_second_column_is_refused(tmp_path):
    (tmp_path / "words.tsv").write_text("owls\t5\n")
    with pytest.raises(InvalidInput, match="one word on each line"):
        train(["owls hunt"], word_list=tmp_path / "words.tsv")
