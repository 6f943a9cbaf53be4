"""Ruling out the changes that would turn a name into an ordinary word."""

import numpy as np

from ngramd.jit import Flags, Integers
from ngramd.spelling.candidates.readings import KEEP, Records
from ngramd.spelling.decoding.evidence import Evidence
from ngramd.spelling.decoding.records import CAPITAL
from ngramd.spelling.lexicon.words import Entries

# Words with a higher log10 frequency are mostly articles, pronouns and prepositions.
FUNCTION_WORD = -3.0
_OWN_NAME_USES = 3


def spoils_a_name(evidence: Evidence, arcs: Records, words: Entries, starts: Integers) -> Flags:
    """Whether each arc does so. A reading's first word is at its start in `words`."""
    places, token = evidence.places, arcs["token"]
    capital = evidence.forms.facts["case"][places["form"]] == CAPITAL
    in_full_name = capital & places["telling_case"] & places["beside_capital"]
    offered = starts[arcs["reading"]]
    spoils: Flags = in_full_name[token] & (words["log10_frequency"][offered] > FUNCTION_WORD)
    spoils |= _is_own_name(evidence, capital)[token]
    spoils &= (arcs["action"] != KEEP) & ~(words["name"] | words["in_glossary"])[offered]
    return spoils


def _is_own_name(evidence: Evidence, capital: Flags) -> Flags:
    """Whether each token is a nonword that its text keeps using as a name, as a product's is."""
    places, facts = evidence.places, evidence.forms.facts
    recurs: Flags = capital & facts["nonword"][places["form"]] & (places["repeats"] > 0)
    if not recurs.any():
        return recurs
    # A capital that only starts a sentence shows nothing, but a title of one word does.
    is_title = places["first"] & np.append(places["first"][1:], True)
    shows_a_name = (places["telling_case"] | is_title)[recurs]
    keys = places["text"][recurs].astype(np.int64) * len(facts) + places["form"][recurs]
    _, name, uses = np.unique(keys, return_inverse=True, return_counts=True)
    is_own = np.zeros(len(places), np.bool_)
    is_own[recurs] = ((uses >= _OWN_NAME_USES) & (np.bincount(name, shows_a_name) > 0))[name]
    return is_own
