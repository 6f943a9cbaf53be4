import pytest

from ngramd.spelling.dictionary.english import english_dictionary
from ngramd.spelling.dictionary.english_slips import SlipFinder
from ngramd.text.explicit import is_explicit


@pytest.mark.parametrize(
    "words",
    [
        "librarians unhappiest don't London",
        "colour color realise realize centre grey cheque aluminium",
        "btw ok wifi repo emoji chatbot backend",
        "naïve façade café",
        "shit fucking fuckin arse wankers bukkake",
    ],
)
def test_it_accepts(words):
    assert [word for word in words.split() if not english_dictionary().accepts(word)] == []


def test_it_refuses_the_typos_that_frequency_lists_hold():
    typos = "teh thier seperate tommorow alot infront thankyou dont im thats goin soooo london"
    typos += " resluts acocunt idoit"  # which only look explicit
    assert list(filter(english_dictionary().accepts, typos.split())) == []


def test_it_suggests_no_explicit_word_and_no_acronym_in_lower_case():
    words = english_dictionary().words()
    assert not any(is_explicit(word.lower()) for word in words)
    assert "NASA" in words and "nasa" not in words
    assert words["the"] > words["giraffe"] > 0


def test_a_word_is_a_slip_if_a_like_word_is_far_commoner():
    # A word at 2.5 is explained away by one above 2 * 2.5 - 1.3 = 3.7.
    right = {"planet": 4.5, "gannet": 3.5}
    slips = ["planit", "plannet", "plnet", "plaent"]
    finder = SlipFinder(set(right), right | dict.fromkeys([*slips, "gannit", "zorbo"], 2.5))
    assert all(map(finder.is_slip, slips))
    assert not finder.is_slip("gannit") and not finder.is_slip("zorbo")
