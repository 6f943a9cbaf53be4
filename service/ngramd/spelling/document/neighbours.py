"""Words that their neighbours protect: units, abbreviations and names."""

import re
from collections.abc import Iterator
from itertools import groupby

from ngramd.spelling.document.masks import BREAK, HIDDEN
from ngramd.spelling.document.roles import Role

_SPACE = rf"[^\S{BREAK}]"
_NAME = r"[A-ZÀ-ÞĀ-ЯЁ][^\W\d_]++"

_SCALED_UNITS = (
    "m|g|l|s|sec|mol|hz|pa|bar|w|wh|v|a|ah|j|ev|cal|ohm|sv|gy|bq|b|bit|byte|bps|px|flop|iu|eq|da"
)
_OTHER_UNITS = (
    "min|hr|wk|mo|mth|yr|ft|yd|mi|oz|lb|gal|qt|pt|tsp|tbsp|doz|pc|pkg|ct|deg|rad|atm|psi|btu|hp|ha|"
    "sq|cu|cc|mcg|mph|kph|kmh|mpg|rpm|bpm|wpm|fps|qps|rps|iops|dpi|ppi|ppm|ppb|dbm|mmhg|em|rem|"
    "char|mil|mln|bn|pct|am|pm|usd|eur|gbp"
)
_UNIT = rf"(?:(?:[pnµμumcdhkgt]|[kmgt]i|kilo|mega|giga|milli)?(?:{_SCALED_UNITS})|{_OTHER_UNITS})s?"
_AFTER_NUMBER = re.compile(rf"[0-9](?:{_SPACE}|-)(?P<word>(?i:{_UNIT}))(?![\w'’])")

_TITLES = (
    "Mr|Mrs|Ms|Mx|Miss|Messrs|Dr|Prof|Professor|Sir|Dame|Rev|Fr|St|Capt|Col|Gen|Lt|Maj|Sgt|Gov|Sen|"
    "Rep|Hon|Herr|Herrn|Frau|Mme|Mlle|Monsieur|Madame|Sr|Sra|Señor|Señora|Signor|Signora"
)
_AFTER_TITLE = re.compile(
    rf"(?:{_TITLES})(?:\.{_SPACE}*+|{_SPACE}++)(?P<word>(?:[A-Z]\.[ ]?){{0,3}}{_NAME}"
    rf"(?:[ '’-]{_NAME}){{0,2}})"
)
# German has none here, since its nouns have capitals too.
_GREETINGS = (
    "Hi|Hello|Hey|Dear|Good (?:morning|afternoon|evening)|Thanks|Thank you|Cheers|Best|Love|Yours|"
    "Sincerely|Regards|regards|wishes|Bonjour|Salut|Cher|Chère|Hola|Ciao|Hej"
)
# The name must end its phrase, or it may be the first word of what the writer has to say.
_AFTER_GREETING = re.compile(
    rf"(?:{_GREETINGS})(?:,\s++|(?<!Best|Love)[ ])(?P<word>{_NAME}(?:[ -]{_NAME})?)"
    rf"(?=[ ]?[,.!:;\n{BREAK}])"
)
# A sentence's first capital says nothing, unless another follows, as in a full name.
_FIRST_NAME = re.compile(rf"{BREAK}(?P<word>{_NAME})[ ]{_NAME}")

_ABBREVIATIONS = (
    "abbr acct addr admin approx appt apt assn assoc asst attn atty avg bldg blvd cont contd corp "
    "dept dist div encl eqn esp esq excl ext govt hosp hwy illus incl inst intl mfg mfr mgmt mgr "
    "misc mktg mtg natl orig pkwy pref qty rcvd recd ref resp secy supt thurs trans tues univ viz"
)
# A lookbehind must have one width, so the abbreviations go by their lengths.
_AFTER_ABBREVIATION = "|".join(
    rf"(?<=\b(?:{'|'.join(words)})\.)"
    for _, words in groupby(sorted(_ABBREVIATIONS.split(), key=len), len)
)
# Any short word is one, if its full stop has not ended the sentence.
_WITHIN_SENTENCE = rf"(?<![^\W\d]{{5}}\.)(?={HIDDEN}*+[,;: \n])"
_ABBREVIATED = re.compile(
    rf"(?P<word>\.)(?<=[^\W\d]\.)(?:{_WITHIN_SENTENCE}|(?i:{_AFTER_ABBREVIATION}))"
)

_RULES = (
    (_AFTER_NUMBER, Role.KEPT),
    (_AFTER_TITLE, Role.KEPT),
    (_AFTER_GREETING, Role.KEPT),
    (_ABBREVIATED, Role.KEPT),
    (_FIRST_NAME, Role.PART),
)


def protected_spans(sentences: str) -> Iterator[tuple[int, int, Role]]:
    """The least role of the tokens that touch each span. A BREAK is before every sentence."""
    for pattern, role in _RULES:
        for match in pattern.finditer(sentences):
            yield *match.span("word"), role
