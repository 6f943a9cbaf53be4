"""Text as people write it, with the starter and default settings."""

import pytest

import ngramd

CLEAN = (
    "The committee met in the morning to review the budget for the coming year. Everyone agreed "
    "that the library needs a new roof, and that the work should begin before the winter. "
)


def corrected(model, text, **options):
    return model.correct([text], **options)[0]


@pytest.mark.parametrize(
    "text",
    [
        "They dis-\ncussed the pro-\nposal.",
        "Press **C**ontinue",
        "(r)etry",
        "the part(ies)",
        '"[t]he harbour"',
        "infor\u200bmation",
        "It isn´t here.",
        "We haven‘t been.",
        "They didn′t go.",
        "It was nothin' much.",
        "Run `git diff` first.",
        "```ini\ncalc(elem)\n```",
        "Install libssl-dev on Debian.",
        "Ms. Wich",
        "Mr. Thier",
        "Thea Flowers wrote it.",
        "It takes 30 secs at 100 mbps.",
        "Add 4 mmol",
        "Ask the asst. manager.",
        "a naïve façade",
        "It was ad hoc.",
        "add-ons",
        "We met Möller in chapter xxviii.",
        "socio-economic",
        "itty-bitty",
        "The meet-up is next week.",
        "to and fro",
        "The amount we're able to share",
        "She shares four benefits",
        "It was reimplemented in C",
        "We pushed the repo btw.",
        "I work in labor and delivery.",
        "She had had enough.",
        "I know that that is true.",
        "We compared plan a and plan b for an hour.",
        "It runs at 3 GHz on two PCs.",
        "Please log in in the morning.",
        "Turn it on on Monday.",
        "I told you you were right.",
        "What it is is a cat.",
        "Hello Alla,",
        "Thanks,\n\nTham",
        "I met Jon Thier today.",
        "# Fastq\n\nFastq is a queue. Fastq runs tasks.",
        "We deduplicate it.",
        "Run:\n\n    sudo apt instal libfoo",
    ],
)
def test_right_text_is_not_changed(starter, text):
    assert corrected(starter, text).edits == []


@pytest.mark.parametrize(
    ("typed", "meant", "kind"),
    [
        ("<p>I got the pakage.</p>", "<p>I got the package.</p>", "spelling"),
        ("[the documantation](a.html)", "[the documentation](a.html)", "spelling"),
        ("_definately_", "_definitely_", "spelling"),
        ("|Name|Adress|", "|Name|Address|", "spelling"),
        ("input/ouput", "input/output", "spelling"),
        ("10-minuite", "10-minute", "spelling"),
        ("early.Becuase", "early.Because", "spelling"),
        ("the librarain's desk", "the librarian's desk", "spelling"),
        ("the reciever’s name", "the receiver’s name", "spelling"),
        ("It’s late, and we dont care.", "It’s late, and we don’t care.", "spelling"),
        (
            "The colour of the centre is my favorit.",
            "The colour of the centre is my favourite.",
            "spelling",
        ),
        (
            "The color of the center is my favourit.",
            "The color of the center is my favorite.",
            "spelling",
        ),
        ("They lost there jobs.", "They lost their jobs.", "wrong_word"),
        ("He is an user.", "He is a user.", "wrong_word"),
        ("A apple fell.", "An apple fell.", "wrong_word"),
        ("I have alot of work.", "I have a lot of work.", "spacing"),
        ("Send me the the report.", "Send me the report.", "repetition"),
        ("Send me the\nthe report.", "Send me the report.", "repetition"),
        ("I went to to the shop.", "I went to the shop.", "repetition"),
        ("an user", "a user", "wrong_word"),
        ("Thanks, Teh parcel came.", "Thanks, The parcel came.", "spelling"),
        ("We flew to New Yrok.", "We flew to New York.", "spelling"),
        ("Notes:\n    please send the pakage", "Notes:\n    please send the package", "spelling"),
        (
            "1. Go\n\n    then wait for a pakage.",
            "1. Go\n\n    then wait for a package.",
            "spelling",
        ),
        ("THe", "The", "capitals"),
        ("LOndon", "London", "capitals"),
    ],
)
def test_errors_are_fixed(starter, typed, meant, kind):
    result = corrected(starter, typed)
    assert (result.text, [edit.kind for edit in result.edits]) == (meant, [kind])


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Please send the xqzvtk report.", "xqzvtk"),
        ("I had unforchunitly left.", "unforchunitly"),
        ("Xqzvtk is here.", "Xqzvtk"),
    ],
)
def test_a_misspelling_is_marked_even_with_no_suggestion(starter, text, word):
    result = corrected(starter, text)
    assert [mark.original for mark in result.edits + result.unknown] == [word]


def test_an_edit_that_is_not_sure_enough_becomes_a_mark(starter):
    result = corrected(starter, "🎉 Good mornig.", min_confidence=1, offsets="utf16")
    [mark] = result.unknown
    assert (result.text, result.edits) == ("🎉 Good mornig.", [])
    assert (mark.start, mark.end, mark.original, mark.suggestions[0].text) == (
        8,
        14,
        "mornig",
        "morning",
    )


def test_names_and_terms_are_not_marked(starter):
    text = (
        "We met Oyelaran. Set the zworbix, then clear the zworbix. Call `zorbify()` to zorbify it."
    )
    result = corrected(starter, text)
    assert (result.edits, result.unknown) == ([], [])


def test_a_term_that_recurs_is_right_and_a_near_miss_of_it_is_a_typo(starter):
    once = "The kubelet restarts. "
    assert corrected(starter, "Start the servlett now.").edits
    assert not corrected(
        starter, "Start the servlett now. Stop the servlett. Is the servlett up?"
    ).edits
    assert corrected(starter, once * 3 + "Stop the kubelte.").text.endswith("the kubelet.")
    assert not corrected(starter, once * 3 + "Stop both kubelets.").edits
    assert corrected(starter, "Stop the kubelte.", history=once * 3).text == "Stop the kubelet."
    assert starter.correct([once * 3, "Stop the kubelte."])[1] == corrected(
        starter, "Stop the kubelte."
    )


def test_a_habit_of_misspelling_is_still_corrected(starter):
    text = "I will recieve it today. Did you recieve it? I dont know, and I dont care."
    assert corrected(starter, text).text == text.replace("cie", "cei").replace("dont", "don't")


def test_a_misspelling_that_starts_many_sentences_is_no_name(starter):
    text = "Teh cat sat. Teh dog ran. Teh end came."
    assert corrected(starter, text).text == text.replace("Teh", "The")


def test_the_plural_of_a_glossarys_word_is_right(starter):
    result = corrected(starter, "two Widgetrons and two zorbaxes", glossary=["Widgetron", "zorbax"])
    assert (result.edits, result.unknown) == ([], [])


def test_ize_is_british_too_but_yze_is_not(starter):
    assert (
        corrected(starter, "We organize and analyze.", region="GB").text
        == "We organize and analyse."
    )


def test_a_careful_writer_seldom_writes_the_wrong_word(starter):
    def doubt(before):
        result = corrected(starter, before + "They lost there jobs.", min_confidence=0)
        return 1 - result.edits[-1].original_probability if result.edits else 0

    careless = (
        CLEAN.replace("committee", "comittee")
        .replace("library", "libary")
        .replace("begin", "beggin")
    )
    assert doubt(CLEAN * 8) < doubt(careless)


def test_a_careful_writers_plain_typo_is_still_corrected(starter):
    assert corrected(starter, CLEAN * 40 + "We will recieve it.").text.endswith("receive it.")


def test_a_glossarys_words_are_right_and_are_suggested_with_their_capitals(starter):
    glossary = ["Grafana", "kubectl", "PostgreSQL", "Loose Weight Ltd"]
    text = "Open Grafnaa, run kubctl and start postgresqll. Kubectl is to loose weight."
    assert corrected(starter, text, glossary=glossary).text == (
        "Open Grafana, run kubectl and start PostgreSQL. Kubectl is to loose weight."
    )
    assert "kubectl" not in corrected(starter, "run kubctl", ignore=["kubectl"]).text
    with pytest.raises(ngramd.InvalidInput, match="--dictionary"):
        corrected(starter, text, glossary=["glossary"] * 100_000)


@pytest.mark.parametrize(
    ("text", "options", "marked"),
    [
        ("The meeting is tomor", {}, []),
        ("The meetign is tomor", {}, ["meetign"]),
        ("The meeting is tomor ", {}, ["tomor"]),
        ("The meeting is tomorq", {}, ["tomorq"]),
        ("It doesn'", {}, []),
        ("We run kubec", {"glossary": ["kubectl"]}, []),
        ("We met Zorblax and greeted zorbl", {}, []),
        ("tomor", {}, []),
        ("<div><p>The meeting is tomor</p>\n</div>", {}, []),
        ("The meeting is **tomor**", {}, []),
        ("<p>The meeting is tomor </p>", {}, ["tomor"]),
    ],
)
def test_the_word_that_is_being_typed_may_be_unfinished(starter, text, options, marked):
    result = corrected(starter, text, typing=True, **options)
    assert [mark.original for mark in result.edits + result.unknown] == marked


@pytest.mark.parametrize(
    ("region", "meant"),
    [
        (None, "Colour the center of the program at Pearl Harbor grey."),
        ("US", "Color the center of the program at Pearl Harbor gray."),
        ("GB", "Colour the centre of the program at Pearl Harbor grey."),
    ],
)
def test_regions(starter, region, meant):
    text = "Colour the center of the program at Pearl Harbor grey."
    assert corrected(starter, text, region=region).text == meant


def test_suggestions_are_spelt_for_the_region(starter):
    assert corrected(starter, "my favorit", region="GB").text == "my favourite"
