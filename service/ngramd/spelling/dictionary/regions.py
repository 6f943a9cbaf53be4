"""British and American spellings of one word."""

import re
from typing import NamedTuple

# A word's region is one of these numbers, or 0 if every region spells it so.
REGIONS = {"US": -1, "GB": 1}


class Twin(NamedTuple):
    """The other spelling of a word, and the region of the word itself."""

    spelling: str
    region: int


_OUR = "arb|ard|arm|behavi|cand|clam|col|demean|endeav|fav|ferv|flav|harb|hon|hum|lab|neighb"
_OUR += "|od|parl|ranc|rig|rum|sav|savi|splend|tum|val|vap|vig"
_RE = "calib|cent|fib|lit|lust|meag|met|sab|somb|spect|theat"
_LL = "cance|channe|counse|dia|due|equa|fue|jewe|labe|leve|marve|mode|quarre|signa|tota|trave|tunne"
_PREFIX = "(?:dis|mis|un|re|water|multi|kilo|centi|milli|epi)?"
_ISE_ENDING = "e[drs]?|ers|ing|ations?|ational|able"
# These have an s in every region.
_ALWAYS_ISE = r"(?<!vert)(?<!prom)(?<!pr)(?<!exc)(?<!erc)(?<!rec)(?<!onc)(?<!mc)(?<!pert)(?<!ract)"

# What comes before, the British letters, the American letters, and what comes after.
_DIFFERENCES = [
    (
        rf"{_PREFIX}(?:{_OUR})",
        "our",
        "or",
        "(?:s|ed|ing|ful+y?|less|abl[ey]|ites?|hoods?|al|ly|y)?",
    ),
    (rf"[a-z]{{2,}}[bcdglmnrst]{_ALWAYS_ISE}i", "s", "z", f"(?:{_ISE_ENDING})"),
    ("(?:ana|para|cata)ly", "s", "z", "(?:e[drs]?|ing)"),
    (rf"{_PREFIX}(?:{_RE})", "re", "er", "s?"),
    (rf"{_PREFIX}(?:{_LL})", "ll", "l", "(?:ed|ing|[eo]rs?|ous)"),
    ("(?:ful?fi|enro|insti|insta|ski|wi)", "l", "ll", "(?:ments?|ful|fully)"),
    ("(?:fulfi|enro|insti)", "l", "ll", "s?"),
    ("(?:defen|offen|licen|preten)", "c", "s", "es?"),
    ("(?:cata|dia|ana)log", "ue", "", "s?"),
    ("program", "me", "", "s?"),
    ("gr", "e", "a", "y"),
    ("(?:judg|acknowledg)", "e", "", "ments?"),
    ("(?:sm|m)o", "u", "", "l[dt](?:s|y|ed|ing|ering)?"),
]
_RULES = [
    (re.compile(f"({before})({british}|{american})({after})"), british, american)
    for before, british, american, after in _DIFFERENCES
]
_ANY = re.compile(
    "^(?:{})$".format("|".join(f"{a}(?:{b}|{c}){d}" for a, b, c, d in _DIFFERENCES)), re.MULTILINE
)


# These are usual in both regions, though their twins are not.
_EVERYWHERE = re.compile(
    r"(?:program|meter|license|judgment|acknowledgment|(?:cata|dia|ana)logue|install?ment)s?"
)


def regional_twins(words: list[str]) -> dict[str, Twin]:
    """For those of the folded words that have one, the spelling across the Atlantic."""
    twins = {}
    for word in _ANY.findall("\n".join(words)):
        for pattern, british, american in _RULES:
            if match := pattern.fullmatch(word):
                region, other = ("GB", american) if match[2] == british else ("US", british)
                own = 0 if _EVERYWHERE.fullmatch(word) else REGIONS[region]
                twins[word] = Twin(match[1] + other + match[3], own)
    return twins
