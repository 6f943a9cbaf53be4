"""Cutting a chunk, which is masked text between spaces, into tokens by its own shape alone."""

from collections.abc import Iterator

import regex

from ngramd.spelling.document.apostrophes import APOSTROPHES
from ngramd.spelling.document.masks import CODE, HIDDEN, PADDING
from ngramd.spelling.document.roles import Role

# A token's form, its start and end in the chunk, and its role.
Token = tuple[str, int, int, Role]

INLINE_CODE = "<code>"  # the form of all code that was masked
HYPHENS = "-‐‑"
LINE_END_HYPHEN = r"[-‐\u00ad¬][ \t]*+\n[ \t]*+"

# The joiners U+200C and U+200D are part of the spelling in Persian and in India's scripts.
_INVISIBLE = rf"[[\p{{Cf}}\p{{Variation_Selector}}\u034f{HIDDEN}]--[\u200c\u200d]]"
_LETTERS = rf"[[\p{{L}}\p{{N}}]--[{APOSTROPHES}]][[\p{{L}}\p{{N}}\p{{M}}]--[{APOSTROPHES}]]*+"
_WITHIN_WORD = rf"(?:[\p{{Cf}}{HIDDEN}{APOSTROPHES}]|(?<=l)·(?=l)|{LINE_END_HYPHEN})++"
_WORD = rf"{_LETTERS}(?:{_WITHIN_WORD}\p{{M}}*+{_LETTERS})*+{PADDING}*+"


def _compile(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.VERBOSE | regex.VERSION1)


_SIGN_OF_CODE = _compile(
    rf"""[{CODE}_=\\{{}}@^] | :// | :: | [<>*~$%\#][\p{{L}}/.] | \p{{L}}[<>*]
    | \p{{L}}[(\[](?!\d++\]) | [)\]]\p{{L}}         # a call, an index, or (r)etry and part(s)
    | ^\W{{0,3}}?(?<![-.])(?:--?\p{{Ll}}|\.\p{{Ll}}|\.{{0,2}}/\w) | \w/\W*+$  # an option or a path
    | ^:[\w+-]++:                                   # the name of an emoji"""
)
_OPENERS = rf"""("'‘\[{HIDDEN}"""
_CLOSERS = rf""").,;:!?"'’\]{HIDDEN}"""
_CODE_IN_SIGNS = _compile(rf"(?P<code>[^{_OPENERS}](?:[{_CLOSERS}]*+[^{_CLOSERS}]++)*+)")
_JOINER = rf"(?:[{HYPHENS}/.&+]|(?<=\d)[,:](?=\d)|:(?=\p{{Ll}}))"
_GROUP_OR_SIGN = _compile(
    rf"""(?P<word> {_WORD} (?!{_JOINER}{_LETTERS}) ) | (?P<group> {_WORD} (?:{_JOINER}{_WORD})++ )
    | {_INVISIBLE}++ | (?P<sign>\S)"""
)
_WORD_OR_SIGN = _compile(rf"(?P<word>{_WORD}(?:(?<=\d)[.,:](?=\d){_WORD})*+)|.")
# Words with hyphens, a choice of two, or two sentences that lack the space between them.
_PROSE_GROUP = _compile(
    r"(?:[^/.&+:]|(?<=\d)[.:]\d)++(?:/[^/.&+:]++)?|\p{L}\p{Ll}++\.\p{Lu}\p{Ll}*+"
)
_UNSEEN = _compile(rf"{LINE_END_HYPHEN}|{_INVISIBLE}|(?<=\p{{Latin}})[\u200c\u200d]")
_APOSTROPHE = _compile(f"[{APOSTROPHES}]")
_DIGIT = _compile(r"\p{N}")
# As in socio-economic, where the first part is no word alone, and in itty-bitty and zig-zag.
_BOUND_PARTS = _compile(
    rf"""(?P<bound>\p{{L}}{{2,}}[^aeiou]i?o|anti|multi|quasi|semi|infra|intra|supra)[{HYPHENS}].+
    | (?P<bound> \p{{L}}{{0,2}}(?P<rhyme>\p{{L}}{{3,}}) [{HYPHENS}] \p{{L}}{{0,2}}(?P=rhyme)
      | (?P<onset>\p{{L}}{{1,2}})i(?P<coda>\p{{L}}+) [{HYPHENS}] (?P=onset)[ao](?P=coda) )"""
)
_LONE_SIGNS = frozenset('.,;:!?()"“”-')
_LONGEST_AFFIX = 3  # a part that is no longer is often no word, as in add-ons and km/h
_LONGEST_CLIPPED = 4  # as in 'til and 'bout


def cut_chunk(chunk: str) -> list[Token]:
    if chunk.isdigit():
        return [(chunk, 0, len(chunk), Role.CODE)]
    if chunk in _LONE_SIGNS:
        return [(chunk, 0, 1, Role.SIGN)]
    code = _SIGN_OF_CODE.search(chunk) and _CODE_IN_SIGNS.search(chunk)
    if not code:
        return list(_cut_prose(chunk, 0, len(chunk)))
    start, end = code.span()
    form = INLINE_CODE if CODE in chunk else _UNSEEN.sub("", code[0])
    before, after = _cut_prose(chunk, 0, start), _cut_prose(chunk, end, len(chunk))
    return [*before, (form, start, end, Role.CODE), *after]


def _cut_prose(chunk: str, start: int, end: int) -> Iterator[Token]:
    for match in _GROUP_OR_SIGN.finditer(chunk, start, end):
        if match.lastgroup == "sign":
            yield match[0], *match.span(), Role.SIGN
        elif match.lastgroup == "word":
            yield _read_word(chunk, match)
        elif match.lastgroup == "group":
            yield from _cut_group(chunk, match)


def _cut_group(chunk: str, group: regex.Match[str]) -> Iterator[Token]:
    """A group is several words with a sign between each two."""
    if not _PROSE_GROUP.fullmatch(group[0]):
        yield _UNSEEN.sub("", group[0]), *group.span(), Role.CODE
        return
    bound = _BOUND_PARTS.fullmatch(group[0].lower())
    bound_end = group.start() + bound.end("bound") if bound else 0
    for part in _WORD_OR_SIGN.finditer(chunk, *group.span()):
        if part.lastgroup == "word":
            form, start, end, role = _read_word(chunk, part)
            is_bound = len(form) <= _LONGEST_AFFIX or end <= bound_end
            yield form, start, end, max(role, Role.KEPT if is_bound else Role.PART)
        else:
            yield part[0], *part.span(), Role.SIGN


def _read_word(chunk: str, word: regex.Match[str]) -> Token:
    written, (start, end) = word[0], word.span()
    seen = written if written.isalpha() else _UNSEEN.sub("", written)
    form = seen if seen.isalpha() else _APOSTROPHE.sub("'", seen)
    if not form.isalpha() and _DIGIT.search(form):
        role = Role.CODE
    elif seen != written:
        # An edit may drop an invisible character, but not markup or the end of a line.
        role = Role.KEPT if HIDDEN in written or "\n" in written else Role.PART
    else:
        opened = start > 0 and chunk[start - 1] in APOSTROPHES
        closed = end < len(chunk) and chunk[end] in APOSTROPHES
        role = Role.WORD if opened == closed else _role_beside_apostrophe(form, opened)
    return form, start, end, role


def _role_beside_apostrophe(form: str, opened: bool) -> Role:
    """An apostrophe on one side may stand for letters, as in 'em and nothin'."""
    if opened:
        is_clipped = form.islower() and len(form) <= _LONGEST_CLIPPED
    else:
        is_clipped = form.lower().endswith("in") or len(form) < _LONGEST_AFFIX
    return Role.KEPT if is_clipped else Role.PART
