"""Finding the words in documents, with no model."""

import random

import pytest
from markdown_it import MarkdownIt

from ngramd.spelling.document.apostrophes import restyle, split_clitics
from ngramd.spelling.document.roles import Role
from ngramd.spelling.document.tokens import token_batches
from ngramd.text.prose import sentence_splitter

SHOWN = {Role.WORD: "{}", Role.PART: "~{}", Role.KEPT: "!{}", Role.CODE: "#", Role.SIGN: "{}"}


def batches(texts, **options):
    return list(token_batches(texts, sentence_splitter(), **options))


def read(text):
    """The tokens, with ~ before a part, ! before a kept word, # for code, and ¶ for a break."""
    shown = [
        "¶ " * int(first) + SHOWN[role].format(tokens.forms[form])
        for tokens in batches([text])
        for form, role, first in zip(tokens.form, tokens.role, tokens.first, strict=True)
    ]
    return " ".join(shown).removeprefix("¶ ")


def editable(text):
    return [
        (start, end)
        for tokens in batches([text])
        for start, end, role in zip(tokens.start, tokens.end, tokens.role, strict=True)
        if role <= Role.PART
    ]


MARKUP = {
    "<p>I got the pakage.</p><p>Bye</p>": "I got the pakage . ¶ Bye",
    '<a title="a > teh" href=x>one</a> <em>two</em><br>three': "one two ¶ three",
    "<note>Any tag</note> <!-- teh --> a < b": "Any tag ¶ a < b",
    "Use <code>teh</code> or <kbd>ctrl</kbd>.<script>if (a<b) teh</script>": "Use # or # .",
    "see [the documantation](a.html 'teh') and ![a cat](c.png)": "see the documantation and a cat",
    "[![teh](b.svg)](http://x) [text][teh]\n\n[teh]: http://x": "text",
    "[teh], [teh][] and [sic]\n\n[Teh]: http://x": "# , # and [ sic ]",
    "See [[Teh page]]": "See #",
    "Bye\n\n~~~~~~~~~~~~\nSent by hand": "Bye ¶ Sent by hand",
    "One[^teh] two[1]\n\n[^teh]: A note": "One two [ # ] ¶ A note",
    "_definately_ **very *much* so** ~~not~~ __at all__": "definately very much so not at all",
    "**Done.** Next": "Done . ¶ Next",
    "|Name|Adress|\n|---|:-:|\n| a | b |": "Name ¶ Adress ¶ a ¶ b",
    "# One\n## Two\nthree\n- four\n- [x] five\n2. six": "One ¶ Two ¶ three ¶ four ¶ five ¶ six",
    "One\n===\ntwo\n\nThree\n~~~~~\nfour": "One ¶ two ¶ Three ¶ four",
    "> one\r\n> two\r\n>\r\n> three": "one two ¶ three",
    "caf&eacute; don&#39;t a&nbsp;b &amp; &teh;": "~café ~don't a b & #",
}
CODE = {
    "Run `git diff`, ``a ` teh`` or `teh`s.": "Run # , # or # .",
    "a ` b\n\nc ` d": "a ` b ¶ c ` d",
    "one\n```ini\ncalc(elem)\n\nteh\n```\ntwo": "one ¶ two",
    "- one\n  ````\n  ```\n  teh\n  ````\n> ~~~\n> teh\n> ~~~\ntwo": "one ¶ two",
    "one\r```\rteh, while the fence is open": "one",
    "one:\n\n    git diff\n\n\tteh\ntwo": "one : ¶ two",
    "one\n\n    An inset line\n\n    - and a list": "one ¶ An inset line ¶ and a list",
    "Run:\r\n    git diff\r\n$ 5 is all": "Run : ¶ $ # is all",
    "  \tan indented start": "an indented start",
    "---\ntitle: teh\n---\none\n$ git diff\n>>> teh\n.. note:: teh": "one",
    "$teh$ costs $5 or $6 {{ teh }}": "# costs $ # or $ # #",
    "See https://a.org/teh?a=b,c, (www.teh.com) <me@teh.org>.": "See # , ( # ) # .",
    "/etc/teh ./teh ~/teh C:\\teh a/b/teh teh/ teh.py .teh": "# # # # # # # #",
    "--teh -teh #teh @teh $teh *teh teh_id __teh__ a::teh teh=1 teh2": "# # # # # # # # # # #",
    "3.99 1,000 12:30 v1.2 50%": "# # # # # %",
}
BROKEN_WORDS = {
    "They dis-\ncussed the pro- \r\n  posal.": "They !discussed the !proposal .",
    "> dis-\n> cussed": "!discussed",
    "Press **C**ontinue or <u>Q</u>uit": "Press !Continue or !Quit",
    '(r)etry the part(ies), "[t]he harbour"': '( # the # ) , " [ # harbour "',
    "infor\u200bmation co\u00adop \ufeffone\u200e": "~information ~coop one",
    "isn´t haven‘t didn′t donʼt can`t won`t": "isn't haven't didn't don't can't won't",
    "nothin' for 'em or 'them' or students'": "!nothin ' for ' !em or ' them ' or ~students '",
    "L'orrange col·legi \u0345": "L'orrange col·legi \u0345",
    "हिन्दी می\u200cخواهم": "हिन्दी می\u200cخواهم",
}
NEIGHBOURS = {
    "Ms. Wich met Dr Thier Smyth today": "!Ms . !Wich met Dr !Thier !Smyth today",
    "Thea Flowers wrote it. Teh end.": "~Thea Flowers wrote it . ¶ Teh end .",
    "30 secs, 100 mbps, 4\u00a0mmol": "# !secs , # !mbps , # !mmol",
    "5 KiB in 3 yeras": "# !KiB in # yeras",
    "Ask the prin. or the asst.": "Ask the !prin . or the !asst .",
    "Hello wrld.": "Hello wrld .",
    "add-ons socio-economic meet-up": "!add - !ons !socio - ~economic ~meet - !up",
    "itty-bitty dilly-dally libssl-dev on": "!itty - !bitty !dilly - !dally ~libssl - !dev on",
    "input/ouput km/h 10-minuite": "~input / ~ouput !km / !h # - ~minuite",
    "early.Becuase ok,thnks": "~early . ~Becuase ok , thnks",
    "so...waht a--b c—d": "so . . . waht a - - b c — d",
}


@pytest.mark.parametrize(("text", "tokens"), (MARKUP | CODE | BROKEN_WORDS | NEIGHBOURS).items())
def test_a_text_is_read_as_its_writer_meant_it(text, tokens):
    assert read(text) == tokens


def test_offsets_are_into_the_original_texts():
    texts = ["", "😀 <b>caf&eacute;</b>.\r\n\r\nIsn´t **it**", "```\nx\n```", " one"]
    [tokens] = batches(texts)
    columns = zip(tokens.text, tokens.start, tokens.end, strict=True)
    written = [texts[text][start:end] for text, start, end in columns]
    assert written == ["😀", "caf&eacute;", ".", "Isn´t", "it", "one"]


def test_only_a_plain_space_lets_two_words_be_joined():
    [tokens] = batches(["a b  c\nd\u00a0e&nbsp;f *g* h `i` j"])
    assert [tokens.forms[form] for form in tokens.form[tokens.after_space]] == ["b", "<code>", "j"]
    assert tokens.only(tokens.role == Role.WORD).after_space.sum() == 1


def test_words_in_code_are_kept_for_their_own_text():
    [tokens] = batches(["plain 42", "Use `parseHtml` on my_file.\n```\nkubectl\n```"])
    assert tokens.code_words == {1: {"parsehtml", "parse", "html", "my", "file", "kubectl"}}


def test_a_batch_holds_whole_texts_and_a_long_text_is_cut_alone():
    long = "Run `kubectl` now. " + "It goes on. " * 8
    found = batches(["One.", "Two. " * 9, "Three.", long, "Four."], characters=50)
    assert [sorted(set(tokens.text)) for tokens in found] == [[0, 1], [2], [3], [3], [3], [4]]
    alone = batches([long], characters=50)
    assert [tokens.start[0] for tokens in found[2:5]] == [tokens.start[0] for tokens in alone]
    assert all(tokens.code_words == {0: {"kubectl"}} for tokens in alone)


def test_a_sentence_without_end_is_cut_between_words():
    text = "some **b**old dis-\ncussed " * 500 + "x" * 5000 + " last"
    assert read(text).replace("¶ ", "") == "some !bold !discussed " * 500 + "last"
    assert read(text).count("¶") > 5


@pytest.mark.parametrize(
    "unit",
    [
        "` ``",
        "<a b='",
        "<code>",
        "<!--",
        "[a](",
        "[[a]",
        "*a ",
        "_a ",
        "$a ",
        "{{",
        "\n ",
        "a-",
        ",",
    ],
)
def test_signs_that_never_close_hide_no_later_prose(unit):
    assert read("one " + unit * 1000 + "\n\nlast").endswith("last")


def test_no_edit_changes_what_a_markdown_parser_takes_for_markup_or_code():
    inline = ["word", "Two words.", "`teh teh`", "*one*", "**one two**", "_one_", "[one](teh.md)"]
    inline += ["![one](teh.png)", "<b class='teh'>one</b>", "<http://teh.org>", "&copy;", "[teh]"]
    blocks = ["{}", "# {}", "- {}\n- word", "> {}", "```teh\n{}\n```", "word\n\n    teh {}"]
    blocks += ["|word|word|\n|-|-|\n|{}|word|", "1. {}"]
    parser, generator = MarkdownIt().enable("table"), random.Random(0)

    def structure(tokens):
        return [
            (t.type, t.attrs.get("href"), t.attrs.get("src"), t.info, structure(t.children or []))
            + (() if t.type in ("text", "inline", "image") else (t.content,))
            for t in tokens
        ]

    edits = 0
    for _ in range(150):
        lines = [" ".join(generator.choices(inline, k=4)) for _ in range(4)]
        text = "\n\n".join(generator.choice(blocks).format(line) for line in lines)
        edited = text = text + "\n\n[teh]: http://teh.org"
        for start, end in reversed(editable(text)):
            edited = edited[:start] + "new" + edited[end:]
            edits += 1
        assert structure(parser.parse(edited)) == structure(parser.parse(text)), text
    assert edits > 1000


def test_any_text_gives_tokens_in_order_and_editable_words_without_markup():
    generator = random.Random(0)
    units = [
        *"ab Z1\n\r\t.,-'’`*_[]()<>&;|#$~/\x1d\x1f\u200b\u0301\u00ad\ufffc",
        "<b>",
        "&amp;",
        "```",
    ]
    texts = ["".join(generator.choices(units, k=generator.randrange(30))) for _ in range(3000)]
    for tokens in batches(texts):
        done = {}
        for text, start, end, role in zip(
            tokens.text, tokens.start, tokens.end, tokens.role, strict=True
        ):
            assert done.get(text, 0) <= start < end <= len(texts[text])
            done[text] = end
            if role <= Role.PART:
                assert set(texts[text][start:end]) <= set("abZmp'’`\u200b\u0301\u00ad"), texts[text]


@pytest.mark.parametrize(
    "parts",
    [
        ("", "librarain", "'s"),
        ("L'", "orrange", ""),
        ("jusqu'", "ici", ""),
        ("", "don't", ""),
        ("", "we'll", ""),
        ("", "O'Brien", ""),
        ("", "aujourd'hui", ""),
    ],
)
def test_clitics_come_off_a_word(parts):
    assert split_clitics("".join(parts)) == parts


def test_a_suggestion_takes_the_writers_apostrophe():
    assert restyle("dosn´t", "doesn't") == "doesn´t"
    assert restyle("caff&eacute;&#39;s", "café's") == "café&#39;s"
    assert restyle("dont", "don’t") == "don't"
