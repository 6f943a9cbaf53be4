"""The table of languages, and which of them a model gets."""

import numpy as np

from ngramd.jit import Floats, Ids
from ngramd.query.scorer import ModelScorer, Scorer
from ngramd.spelling.languages.english import ENGLISH
from ngramd.spelling.languages.german import GERMAN
from ngramd.spelling.languages.profile import Profile
from ngramd.store.contents import ARPA
from ngramd.store.trie import read_statistics

PROFILES = {profile.code: profile for profile in (ENGLISH, GERMAN)}
# Many of English's sounds and slips are those of any language in the Latin alphabet.
ANY_LANGUAGE = Profile(
    code=None, pronunciation=ENGLISH.pronunciation, edit_costs=ENGLISH.edit_costs
)

# A language's commonest words make over twice this share of its text, and far less of another's.
_TELLING_SHARE = 0.035


def profile_of(scorer: Scorer) -> Profile:
    """That of the stated language, or else of the one whose commonest words the model has."""
    if code := scorer.tokenizer.language.code:
        return PROFILES.get(code.partition("-")[0], ANY_LANGUAGE)
    if isinstance(scorer, ModelScorer):
        for profile in PROFILES.values():
            ids = scorer.vocabulary.find(list(map(scorer.tokenizer.fold, profile.commonest_words)))
            if frequencies_of(scorer, ids[ids >= 0]).sum() >= _TELLING_SHARE:
                return profile
    return ANY_LANGUAGE


def frequencies_of(scorer: ModelScorer, ids: Ids) -> Floats:
    """The relative frequency of each id, whatever the smoothing."""
    if scorer.contents.header.source == ARPA:
        return scorer.probabilities(ids, np.zeros(len(ids), np.uint8))[0]
    counts: Floats = read_statistics(scorer.contents.trie, 1, ids.astype(np.int64))["count"]
    [root] = read_statistics(scorer.contents.trie, 0, np.zeros(1, np.int64))
    return counts / float(max(root["total"], 1))
