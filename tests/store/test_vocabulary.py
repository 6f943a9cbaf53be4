from tests.corpora import train


def test_words_that_differ_in_one_byte_or_in_length_are_told_apart():
    stems = ["x" * length for length in range(1, 42)]
    near = [stem[:at] + odd + stem[at + 1 :] for stem in stems for at in range(41) for odd in "y\0"]
    words = sorted({*stems, *near})
    known, unknown = words[::2], words[1::2]
    vocabulary = train([known], order=1).scorer.vocabulary
    assert [vocabulary.word(found) for found in vocabulary.find(known)] == known
    assert set(vocabulary.find(unknown)) == {-1}


def test_words_are_sorted_by_their_bytes_so_that_a_prefix_is_a_range():
    words = ["owl", "owls", "ow", "ox", "Owl", "owl🦉", "öl", "\uffff", "🦉", "!"]
    vocabulary = train([words], order=1).scorer.vocabulary
    assert vocabulary.words() == sorted([*words, "<s>", "</s>", "<unk>"], key=str.encode)
    for prefix in ["", "o", "owl", "owlz", "ö", "🦉", "~"]:
        expected = [word for word in vocabulary.words() if word.startswith(prefix)]
        assert [vocabulary.word(word) for word in vocabulary.starting_with(prefix)] == expected


def test_a_word_is_displayed_as_it_is_most_often_spelt_inside_a_sentence():
    text = ["The owl and I left London", "The owl saw the LONDON of London", "The iPhone", "Yes"]
    vocabulary = train(text, order=1, tokenizer="words").scorer.vocabulary
    found = vocabulary.find(["the", "i", "london", "iphone", "yes"])
    assert list(map(vocabulary.display, found)) == ["the", "I", "London", "iPhone", "yes"]
