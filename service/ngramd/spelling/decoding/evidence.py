"""All that is known of a batch of texts before any choice is made.

1. Each distinct form is looked up in the models, dictionaries and glossary (`forms.py`).
2. Its candidates are gathered (`gathering.py`). `candidates/search.py` is what finds `the` for
   `teh`, and `error_model/edit_costs.py` says how likely that slip is.
3. Each text's words and plain misspellings are counted (`places.py`).
"""

from typing import NamedTuple

import numpy as np

from ngramd.jit import Floats
from ngramd.pacing import checkpoint
from ngramd.spelling.candidates.readings import Readings, Records
from ngramd.spelling.decoding.forms import Forms, identify_forms
from ngramd.spelling.decoding.gathering import find_readings
from ngramd.spelling.decoding.places import Tally, describe_places, new_tally
from ngramd.spelling.decoding.records import PLACE, SMALL
from ngramd.spelling.document.roles import Role
from ngramd.spelling.document.tokens import Tokens
from ngramd.spelling.index.sources import Sources
from ngramd.spelling.lexicon.words import ABSENT


class Writer(NamedTuple):
    """What a request says of its writer, beyond the texts to be corrected."""

    ignored: frozenset[str] = frozenset()
    phrase_pairs: frozenset[tuple[str, str]] = frozenset()  # neighbours in the glossary
    history: Tally = new_tally(0, 1)
    regional_lean: float = 0.0  # the history's: the sum of its words' regions


class Evidence(NamedTuple):
    tokens: Tokens  # without the signs that the model does not know
    forms: Forms
    readings: Readings  # These hold for every text. `Choices` adds each text's own.
    places: Records  # of PLACE, one for each token
    tallies: tuple[Tally, Tally]  # of the texts, and of the history

    def regional_leans(self) -> Floats:
        """For each text, the sum of its words' regions. Names such as `Labour` say nothing."""
        regions = self.forms.entries["region"] * (self.forms.facts["case"] == SMALL)
        return np.bincount(self.places["text"], regions[self.tokens.form]).astype(np.float64)


def gather_evidence(sources: Sources, tokens: Tokens, writer: Writer) -> Evidence | None:
    """None if the tokens hold no word to check."""
    checkpoint()
    forms = identify_forms(sources, tokens, writer.ignored)
    if not forms.entries["length"].any():
        return None
    if not (readable := forms.facts["token"][tokens.form] != ABSENT).all():
        tokens = tokens.only(readable)
    if not len(tokens.form):
        return None
    readings = find_readings(sources, tokens, forms)

    checkpoint()
    places = np.zeros(len(tokens.form), PLACE)
    places["form"], places["first"] = tokens.form, tokens.first
    places["text"], places["part"] = tokens.text - tokens.text[0], tokens.role == Role.PART.value
    places["checked"] = forms.facts["checked"][tokens.form] & tokens.editable
    if writer.phrase_pairs:
        words = [forms.words[form] for form in tokens.form.tolist()]
        for token in range(1, len(words)):
            in_phrase = (words[token - 1], words[token]) in writer.phrase_pairs
            if in_phrase and not places["first"][token]:
                places["checked"][token - 1 : token + 1] = False
    if tokens.code_words:
        for token in np.flatnonzero(
            ~forms.entries["accepted"][tokens.form] & places["checked"]
        ).tolist():
            code = tokens.code_words.get(int(tokens.text[token]), ())
            places["in_code"][token] = forms.words[tokens.form[token]] in code
    tally = new_tally(len(places), int(places["text"][-1]) + 1)
    describe_places(places, forms.facts, forms.entries, tally, writer.history)
    return Evidence(tokens, forms, readings, places, (tally, writer.history))
