import pytest

from ngramd.text.languages import language_of
from ngramd.text.prose import sentence_splitter, split_lines

SPLITTER = sentence_splitter()


@pytest.mark.parametrize(
    "marked",
    [
        "Owls hunt.| Do voles hide?| Yes!",
        "Dr. Lee met Mrs. Day at No. 5.| She said no.| They left.",
        "J. R. Ewing paid 3.14 dollars, e.g. Monday.| So did I.| Fine.",
        "The U.S. Army left the U.S.| It was late.",
        "‘Well!’ thought Alice.| ‘Go on.’| (She did.)| Then... nothing.",
        "1. Find an owl.| 2. Wait.",
        "hello there.| how are you?| fine",
        "Vi såg bl.a. Åsa kl. 9 och t.ex. Örjan.| Älgen sprang.",
        "他说：“你好。”|我走了！|真的吗？",
        "See example.com/a.b?c=1 now.",
        "یہ گھر ہے۔| وہ آیا۔",
        "ሰላም ነው።|ደህና ነኝ።",
        "Բարեւ։| Ինչպես ես։",
        "မင်္ဂလာပါ။|နေကောင်းလား။",
        "សួស្តី។| អរគុណ។",
    ],
)
def test_sentences_end_at_the_bars(marked):
    expected = [sentence.strip() for sentence in marked.split("|")]
    assert SPLITTER.split(marked.replace("|", "")) == expected


@pytest.mark.parametrize(
    ("code", "marked"),
    [
        ("de-DE", "Wir kamen am 3. Mai an.| Es gab z. B. Brot bzw. Käse.| Sie war 20.| Er nicht."),
        ("de", "Im 19. Jahrhundert, d. h. Ende 1899.| Vögel sangen."),
        ("de", "Er sagte: „Komm.“| Dann ging er.| »Geh!«| Sie blieb.| »Nein.«"),
        ("fr", "« Viens. »| Puis il part.| « Non ! »"),
        ("en", "He was 20.| Birds sang."),
        ("fr", "M. Roy et Mme. Blanc sont là.| Il pleut."),
        ("pt", "O Dr. Silva chegou.| Choveu."),
    ],
)
def test_a_language_has_its_own_abbreviations(code, marked):
    expected = [sentence.strip() for sentence in marked.split("|")]
    assert sentence_splitter(language_of(code)).split(marked.replace("|", "")) == expected


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_wrapped_lines_are_joined_and_paragraphs_are_not(ending):
    text = "Title\n \nOwls hunt  \n  at night. 猫头\n鹰，\n好。\n".replace("\n", ending)
    assert SPLITTER.split(text) == ["Title", "Owls hunt at night.", "猫头鹰，好。"]


def test_spans_leave_out_the_space_between_sentences():
    assert list(SPLITTER.spans("  Owls\nhunt.  Go!\n\n")) == [(2, 12), (14, 17)]
    assert list(SPLITTER.spans(" \n\n ")) == []


@pytest.mark.parametrize(
    ("typed", "unfinished"),
    [
        ("", ""),
        ("Owls hunt. Voles ", "Voles "),
        ("Owls hunt.", ""),
        ("Owls hunt! ", ""),
        ("Title\n\n", ""),
        ("Hi. I met Dr.", "I met Dr."),
        ("好。我", "我"),
    ],
)
def test_the_sentence_being_typed(typed, unfinished):
    assert SPLITTER.last(typed) == unfinished


def test_lines_end_only_at_lf_and_cr():
    assert split_lines("a\u2028b\r\n \nc\rd\x0ce\n") == ["a\u2028b", "c", "d\x0ce"]


@pytest.mark.parametrize("piece", [".", "A. ", "a", "?)", "好 ", " \n"])
def test_long_runs_lose_no_text(piece):
    text = "x" + piece * 50_000
    assert "".join("".join(SPLITTER.split(text)).split()) == "".join(text.split())
