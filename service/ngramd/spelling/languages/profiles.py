"""The table of languages, and which of them a model gets."""

from ngramd.query.scorer import Scorer
from ngramd.spelling.languages.english import ENGLISH
from ngramd.spelling.languages.profile import Profile

PROFILES = {profile.code: profile for profile in [ENGLISH]}


def profile_of(scorer: Scorer) -> Profile:
    """The profile of the model's language. English stands in for those that have none."""
    return PROFILES.get((scorer.tokenizer.language.code or "").partition("-")[0], ENGLISH)
