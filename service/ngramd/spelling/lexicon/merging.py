"""Looking words up in several lexicons in turn, each of which adds what it knows."""

from ngramd.jit import Ids, in_place_kernel
from ngramd.spelling.lexicon.words import ABSENT, Entries, Lexicon, rank_of


@in_place_kernel
def add_from_model(
    words: Entries, lexicon: Lexicon, source: int, log10_weight: float, to_mixture: Ids
) -> None:
    """The model in which a word is commonest describes it. `to_mixture` is empty for one model."""
    for number in range(len(words)):
        rank = rank_of(lexicon, words[number].hash)
        if rank == ABSENT:
            continue
        word, entry = words[number], lexicon.entries[rank]
        accepted = word.accepted or entry.accepted
        if not word.in_model or entry.log10_frequency + log10_weight > word.log10_frequency:
            words[number] = entry
            word.source, word.log10_frequency = source, entry.log10_frequency + log10_weight
            if len(to_mixture):
                word.token, word.capital_token = (
                    to_mixture[word.token],
                    to_mixture[word.capital_token],
                )
        word.accepted, word.refused = accepted, word.refused and not accepted


@in_place_kernel
def add_from_list(words: Entries, lexicon: Lexicon, source: int, log10_ceiling: float) -> None:
    """A list describes a word that no model has, which can be no commoner than the ceiling."""
    for number in range(len(words)):
        rank = rank_of(lexicon, words[number].hash)
        if rank == ABSENT:
            continue
        word, entry = words[number], lexicon.entries[rank]
        if not word.in_model and (not word.accepted or entry.in_glossary):
            words[number] = entry
            word.source, word.log10_frequency = source, min(entry.log10_frequency, log10_ceiling)
        elif entry.in_glossary:
            word.source, word.rank, word.region = source, rank, 0
            word.in_glossary = word.suggestible = True
        if entry.accepted:
            word.accepted, word.refused = True, False
