"""Masking Markdown and HTML, which leaves a text's prose where it was.

Nobody says which format a text is in, and it may be half written, so the patterns are lenient.
Parsers do not help here, as they give no offsets within a paragraph. To keep time linear, no
pattern looks for its closing sign beyond the next opening one.
"""

import html
import re

from ngramd.spelling.document.blocks import mask_code_blocks, mask_line_markers
from ngramd.spelling.document.masks import BREAK, CODE, HIDDEN, PADDING, MaskedText

_MAY_BE_MARKUP = re.compile(r"[\n\r`~<\[*_&|${]")
_MAY_START_A_BLOCK = re.compile(r"[^\w\"“]|\d")

_IN_PARAGRAPH = rf"(?!\n[ \t]*+\n|{BREAK})"
_ATTRIBUTES = r"""(?:[\s/](?:[^<>"']++|(?<==)"[^"<]*+"|(?<==)'[^'<]*+'|["'])*+)?"""
# After a letter, a lone backtick is somebody's apostrophe.
_CODE_SPAN = rf"""`(?<![`\\]`) (?!(?<=\w`)(?:s|t|d|m|ll|re|ve)\b) (?P<more>`{{0,3}}+)(?!`)
    (?: {_IN_PARAGRAPH} [^`] | (?!`(?P=more)(?!`)) `++ )++ `(?P=more)"""
_CODE_ELEMENT = rf"""<(?P<element>(?i:code|kbd|samp|tt|var|pre|script|style|svg|math)){_ATTRIBUTES}>
    (?: [^<]++ | <(?!/?(?P=element)\b) )*+ </(?P=element)>"""
_COMMENT = r"<!--(?:[^<-]++|(?!<!--|-->).)*+-->"
_AUTOLINK = r"<[\w.+-]++[:@][^\s<>]*+>"
_TAG = rf"<[/!?]?(?P<tag>[A-Za-z][\w:-]*+){_ATTRIBUTES}>"
_TEMPLATE = r"\{[{%][^{}]*+[%}]?\}"
_FORMULA = rf"""\$\$ (?:{_IN_PARAGRAPH}[^$])++ \$\$ | \$ (?![\s\d]) [^$\n]++ (?<!\s) \$ (?!\w)"""
_CODE_OR_TAG = re.compile(
    "|".join([_CODE_SPAN, _CODE_ELEMENT, _COMMENT, _AUTOLINK, _TAG, _TEMPLATE, _FORMULA]),
    re.VERBOSE,
)
# Any other tag parts blocks, which is also right for XML and for placeholders such as <name>.
_INLINE_TAG = re.compile(
    "a|abbr|b|big|cite|del|dfn|em|font|i|ins|mark|q|s|small|span|strike|strong|sub|sup|u|wbr",
    re.IGNORECASE,
)
_BLOCK_OF_CODE = re.compile("<(?:pre|script|style)", re.IGNORECASE)

_DESTINATION = r"\((?:[^()\n]++|\([^()\n]*+\))*+\)"
_REFERENCE = r"\[[^\[\]\n]++\]"
_BADGE = re.compile(
    rf"\[!{_REFERENCE}(?:{_DESTINATION}|{_REFERENCE})\](?:{_DESTINATION}|{_REFERENCE})"
)
_LINK = re.compile(
    rf"""(?P<opening>!?\[) (?P<text>(?:[^\[\]]++|\[[^\[\]]*+\])*+) \]
    (?P<target>{_DESTINATION}|\[[^\[\]\n]*+\])?""",
    re.VERBOSE,
)

_EMPHASES = {
    "*": re.compile(
        rf"(\*(?<!\*\*)\*{{0,2}}+)(?![ \n])((?:{_IN_PARAGRAPH}[^*])++)(?<![ \n])(\*++)"
    ),
    # One word between double underscores is more often a name in Python.
    "_": re.compile(
        rf"(_(?<![\w/.]_)(?!_[a-z]++__)_{{0,2}}+)(?!\s)((?:{_IN_PARAGRAPH}[^_])++)(?<!\s)(\1)(?!\w)"
    ),
    "~~": re.compile(rf"(~~)((?:{_IN_PARAGRAPH}[^~])++)(~~)"),
}
_ENTITY = re.compile(r"&(?:\w{2,32}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")


def mask_markup(text: str) -> MaskedText:
    if not _MAY_BE_MARKUP.search(text) and not _MAY_START_A_BLOCK.match(text):
        return MaskedText(text)
    masked = MaskedText("\n" + text.replace("\r\n", " \n").replace("\r", "\n"))
    labels = mask_code_blocks(masked)
    masked.rewrite(_CODE_OR_TAG, lambda match: _code_or_tag(masked, match))
    mask_line_markers(masked)
    if "[" in masked.text:
        masked.mask_code(_BADGE, BREAK)
        masked.rewrite(_LINK, lambda match: _link(masked, match, labels))
    for sign, emphasis in _EMPHASES.items():
        for _ in range(2 * (sign in masked.text)):  # emphasis may hold emphasis
            masked.rewrite(emphasis, _emphasis)
    masked.text = _ENTITY.sub(_entity, masked.text[1:].replace("|", BREAK))
    return masked


def _code_or_tag(masked: MaskedText, match: re.Match[str]) -> str:
    if match["tag"]:
        return (HIDDEN if _INLINE_TAG.fullmatch(match["tag"]) else BREAK) * len(match[0])
    if match[0].startswith("<!--"):
        return HIDDEN * len(match[0])
    return masked.take_code(match[0], BREAK if _BLOCK_OF_CODE.match(match[0]) else CODE)


def _link(masked: MaskedText, match: re.Match[str], labels: set[str]) -> str:
    opening, text, target = match.groups("")
    # Where the text is also the link's label, an edit would cut the link.
    is_wiki_link = text.startswith("[") and text.endswith("]")
    if target == "[]" or (not target and (is_wiki_link or text.lower() in labels)):
        return masked.take_code(match[0], CODE)
    if text.startswith("^"):  # a footnote's mark
        return " " * len(match[0])
    if not target or text.isdigit():
        return match[0]
    return HIDDEN * len(opening) + text + masked.take_code("]" + target, HIDDEN)


def _emphasis(match: re.Match[str]) -> str:
    """Closing signs beyond the opening ones belong to an emphasis around this one."""
    opening, text, closing = match.groups()
    signs = min(len(opening), len(closing))
    return opening[signs:] + HIDDEN * signs + text + HIDDEN * signs + closing[signs:]


def _entity(match: re.Match[str]) -> str:
    character = html.unescape(match[0])
    if len(character) != 1:
        return CODE * len(match[0])
    return character.ljust(len(match[0]), " " if character.isspace() else PADDING)
