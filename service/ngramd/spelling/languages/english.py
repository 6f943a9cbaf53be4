"""English: how it sounds, and its British and American spellings."""

import re

from ngramd.spelling.error_model.sounds import sound_rules
from ngramd.spelling.languages.profile import Profile
from ngramd.text.explicit import is_explicit

# X is "sh" and T is "th". The other capitals are long vowels, with R for that of "air" and "ear",
# Q for that of "or" and Y for that of "her".
_PRONUNCIATION = sound_rules(
    (r"'", ""),
    (r"\n(?:[kgp](?=n)|w(?=r)|p(?=s))", "\n"),
    (r"ph", "f"),
    (r"wh", "w"),
    (r"eigh", "A"),
    (r"igh", "I"),
    (r"gh(?![aeiou])|g(?=ns?\n)", ""),
    (r"mb\n", "m\n"),
    (r"t?ch|sh|[cst]i(?=[aou])|t(?=ure)", "X"),
    (r"th", "T"),
    (r"c(?=[eiy])|z", "s"),
    (r"d?g(?=[eiy])|j", "g"),
    (r"[cq]", "k"),
    (r"x", "ks"),
    (r"(?:ai|e[aeiy])re?|[ae]re(?=[ds]?\n)", "Rr"),
    (r"o[aou]?re?", "Qr"),
    (r"[eiu]r(?![aeiouy])", "Yr"),
    (r"a[iy]|a(?=[^aeiou\n]e[ds]?\n)", "A"),
    (r"e[aeiy]|ie|e(?=[^aeiou\n]e[ds]?\n)", "E"),
    (r"[iy](?=[^aeiou\n]e[ds]?\n)", "I"),
    (r"o[aew]|o(?=\n|[^aeiou\n]e[ds]?\n)", "O"),
    (r"oo|ew|u[ei]|u(?=[^aeiou\n]e[ds]?\n)", "U"),
    (r"e(?<!\n.)(?<!\n..)(?=[ds]?\n)", ""),
    (r"y(?<!\n.)", "i"),
    (r"(.)(?=\1)", ""),
)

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


ENGLISH = Profile(
    code="en",
    pronunciation=_PRONUNCIATION,
    clitics=re.compile(r"^\w{1,2}'(?=\w{4})|'s$"),
    edit_costs="english_edit_costs.tsv",
    regional_twins=regional_twins,
    is_explicit=is_explicit,
)
