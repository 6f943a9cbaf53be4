"""A model's vocabulary as the speller sees it: folded, with each word's other spellings."""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Flags, Floats
from ngramd.query.scorer import ModelScorer
from ngramd.spelling.languages.profile import Profile
from ngramd.spelling.lexicon.folding import fold
from ngramd.store.contents import TEXT
from ngramd.store.trie import read_statistics
from ngramd.text.tokenizer import MARKERS

# A name is written in lower case at most this often.
_STRAY_SHARE = 0.05


class ModelWord(NamedTuple):
    token: int
    written: str
    attested: bool = True  # whether the model's text is known to spell it so
    variant: bool = False  # whether the text more often spells it otherwise
    region: int = 0


def model_words(scorer: ModelScorer, profile: Profile, frequencies: Floats) -> dict[str, ModelWord]:
    """By folded spelling, commonest first."""
    vocabulary, language = scorer.vocabulary, scorer.tokenizer.language
    stored, words = vocabulary.words(), dict[str, ModelWord]()
    for token in np.argsort(-frequencies, kind="stable").tolist():
        if stored[token] in MARKERS or "\n" in stored[token]:
            continue
        counts = {text.decode(): count for text, count in vocabulary.spellings(token).items()}
        written = _usual_spelling(stored[token], counts)
        words.setdefault(usual := fold(written, language), ModelWord(token, written))
        if not usual.isascii() or len(counts) > 1:
            # The tokenizer stores `daß` and `dass` as one word.
            for other in [*counts, stored[token]]:
                variant = ModelWord(token, other, attested=other in counts, variant=True)
                words.setdefault(fold(other, language), variant)

    # A regional spelling is read as whichever of the two the model knows better.
    twins = profile.regional_twins(list(words))
    twins = profile.regional_twins([twin.spelling for twin in twins.values()]) | twins
    for spelling, twin in twins.items():
        own, other = words.get(spelling), words.get(twin.spelling)
        if other and (not own or frequencies[other.token] > frequencies[own.token]):
            written = spelling.capitalize() if other.written.istitle() else spelling
            own = ModelWord(other.token, written, attested=own is not None, variant=True)
        if own:
            words[spelling] = own._replace(region=twin.region)
    by_token = frequencies.tolist()
    return dict(sorted(words.items(), key=lambda item: -by_token[item[1].token]))


def _usual_spelling(stored: str, counts: dict[str, int]) -> str:
    """With capitals only if it all but always has them, as `London` does and `State` does not."""
    if not counts:  # The model keeps its words' case, or has them all in upper case.
        return stored.lower() if stored.isupper() and stored != "I" else stored
    commonest = next(iter(counts))
    is_name = counts.get(commonest.lower(), 0) <= _STRAY_SHARE * sum(counts.values())
    return commonest if is_name else commonest.lower()


def given_in_lists(scorer: ModelScorer) -> Flags:
    """Whether each id was given to the trainer in a list of words, and not only met in text."""
    header, size = scorer.contents.header, len(scorer.vocabulary)
    if header.source != TEXT or header.order == 1:
        return np.zeros(size, np.bool_)
    # In text, something follows every occurrence of a word, if only </s>.
    statistics = read_statistics(scorer.contents.trie, 1, np.arange(size))
    return statistics["count"] > statistics["total"]
