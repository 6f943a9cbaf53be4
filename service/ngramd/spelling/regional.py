"""British and American spellings of one word, neither of which is an error."""

import re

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


def regional_twins(words: list[str]) -> dict[str, str]:
    """For those of the folded words that have one, the spelling across the Atlantic."""
    twins = {}
    for word in _ANY.findall("\n".join(words)):
        for pattern, british, american in _RULES:
            if match := pattern.fullmatch(word):
                twins[word] = match[1] + (american if match[2] == british else british) + match[3]
    return twins
