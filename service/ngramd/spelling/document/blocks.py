"""Masking the markup that works by lines: blocks of code, headings, lists, quotations and rules.

The text must have a line feed before its first line, and no other kind of line end. Patterns start
at that line feed, which `re` finds much faster than it tests for the start of a line.
"""

import re

from ngramd.spelling.document.masks import BREAK, MaskedText

_BULLET = r"(?:[-+*•◦‣]|\d{1,9}[.)])"
_MARGIN = r"[ \t>]*+"
_LINE_END = r"[ \t]*+(?![^\n])"

_FRONT_MATTER = r"\A\n(?P<rule>---|\+\+\+)[ ]*+\n[\w-]++[ ]?[:=](?s:.*?)\n(?P=rule)"
_ORNAMENT = rf"~{{11,}}+{_LINE_END}"  # as above a signature
# A fence that is never closed runs to the end, as it does while the writer is still in it.
_FENCED = rf"""\n{_MARGIN}(?:{_BULLET}[ ]++)?
    (?: (?P<ticks>`{{3,}}+) [^`\n]*+ | (?!{_ORNAMENT}) (?P<tildes>~{{3,}}+) [^~\n]*+ ) (?![^\n])
    (?: \n (?!{_MARGIN} (?:(?P=ticks)`*+|(?P=tildes)~*+) {_LINE_END}) [^\n]*+ )*+
    (?: \n [^\n]*+ )?"""
# Tildes that are as long as the line above them underline a title in reStructuredText.
_UNDERLINED = re.compile(rf"\n(?P<title>\w[^\n]{{2,}}+)\n(?P<line>~{{3,}}+){_LINE_END}")
_CODE_BLOCK = re.compile(f"{_FRONT_MATTER}|{_FENCED}", re.VERBOSE)

_INDENT = r"(?:[ ]{4}|[ ]{0,3}\t)"
# A command may be plain words too, but it has no article and no full stop.
_PLAIN_WORDS = r"""(?= [^\n]*?[ ]the[ ] | [^\n]*+(?<=[a-z][.?!]) )
    (?: [^\W\d_]++ (?:['’][a-z]++)?+ [,.?!]?+ (?:[ ]++|(?![^\n])) ){4,}+ (?![^\n])"""
# People also indent paragraphs, nested lists and HTML.
_START_OF_PROSE = rf"""[ \t]*+
    (?: {_BULLET}[ ] | <[A-Za-z/] | {_PLAIN_WORDS}
      | [*_\["“]*+ [A-ZÀ-ÞА-Я][^\W\d_A-Z]*+ (?:['’]\w++)?+ [*_,]*+
        [ ] [*_\[`]*+ [^\W_] )"""
_INDENTED = re.compile(
    rf"""\n
    (?: (?<=\A\n) (?=[^\n]*?[=(){{}}])      # first in the text, if it has signs of code
      | (?: [ \t]*+ | \#[^\n]*+ ) \n           # after a blank line or a heading
      | (?<=:\n) | (?<=:[ ]\n) )               # after a colon
    (?P<code> {_INDENT} (?!{_START_OF_PROSE}) [ \t]*+ [^\n]++
        (?: \n (?:[ \t]*+\n)*+ {_INDENT} [^\n]*+ )*+ )""",
    re.VERBOSE,
)
_PROMPT = r"\$[ ][^\d\n]|>>>[ ]"
_DIRECTIVE = r"\.\.[ ](?:[_|]|[\w-]++::)"
_DEFINITION = r"\[(?!\^)(?P<label>[^\[\]\n]++)\]:[ \t]*+\S++(?=[ \t]*+(?:[\n\"'(]|\Z))"
_CODE_LINE = re.compile(rf"\n[ \t]*+(?:{_PROMPT}|{_DIRECTIVE}|{_DEFINITION})[^\n]*+")

_QUOTATION_MARGIN = re.compile(rf"\n[ \t]*+>{_MARGIN}")
_RULE = r"[-=~^*_+|:#][-=~^*_+|:# \t]*+(?![^\n])"  # also underlines, and the rules of tables
_ITEM = rf"(?:{_BULLET}[ \t]++)++(?:\[[ xX]\][ ])?|\[\^[^\[\]\s]++\]:"
_LINE_MARKER = re.compile(rf"\n[ \t]*+(?:{_RULE}|{_ITEM})")
_HEADING = re.compile(
    r"(?P<marker>\n[ \t]*+#{1,6}[ \t])(?P<title>[^\n]*+)(?P<end>\n(?![ \t]*+#+[ \t]))?"
)


def mask_code_blocks(masked: MaskedText) -> set[str]:
    """Mask whole lines of code, and return the labels that the text defines for links."""
    labels = set()

    def underline(match: re.Match[str]) -> str:
        is_title = len(match["title"].rstrip()) == len(match["line"])
        return match[0].replace("~", "=") if is_title else match[0]

    def indented(match: re.Match[str]) -> str:
        return match[0].removesuffix(match["code"]) + masked.take_code(match["code"], BREAK)

    def line(match: re.Match[str]) -> str:
        if match["label"]:
            labels.add(match["label"].lower())
        return masked.take_code(match[0], BREAK)

    if "~~~" in masked.text:
        masked.rewrite(_UNDERLINED, underline)
    masked.mask_code(_CODE_BLOCK, BREAK)
    masked.rewrite(_INDENTED, indented)
    masked.rewrite(_CODE_LINE, line)
    return labels


def mask_line_markers(masked: MaskedText) -> None:
    masked.mask(_QUOTATION_MARGIN, " ")  # a quoted sentence goes on over its lines
    masked.mask(_LINE_MARKER, BREAK)
    masked.rewrite(_HEADING, _heading)


def _heading(match: re.Match[str]) -> str:
    return BREAK * len(match["marker"]) + match["title"] + BREAK * bool(match["end"])
