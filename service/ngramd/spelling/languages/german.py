"""German: how it sounds, and that its nouns have capitals."""

from ngramd.spelling.error_model.sounds import sound_rules
from ngramd.spelling.languages.profile import Profile

# The rules see no umlauts. X is "sch", C is "ch", and the capital vowels are diphthongs.
_PRONUNCIATION = sound_rules(
    (r"'", ""),
    (r"ß", "s"),
    (r"sc?h", "X"),
    (r"chs|x", "ks"),
    (r"ch", "C"),
    (r"p[hf]|v", "f"),
    (r"qu", "kw"),
    (r"t[sz]|t(?=ion)|c(?=[ei])", "z"),
    (r"c|g(?=t?\n)", "k"),
    (r"th|dt|d(?=\n)", "t"),
    (r"b(?=t?\n)", "p"),
    (r"[ae][iy]", "I"),
    (r"eu|oi", "O"),
    (r"(?<=[aiou])e|(?<=[aeiouIO])h", ""),
    (r"y", "i"),
    (r"(.)(?=\1)", ""),
)

GERMAN = Profile(
    code="de",
    pronunciation=_PRONUNCIATION,
    edit_costs=("english_edit_costs.tsv", "german_edit_costs.tsv"),
    capitalises_nouns=True,
    doubled=frozenset(["der", "die", "das", "den", "dem", "sie", "ihr"]),
)
