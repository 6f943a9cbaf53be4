"""The records that the stages of decoding hand to one another."""

import numpy as np

# An initial counts as mixed case, since neither is checked.
SMALL, NO_CASE, CAPITAL, ALL_CAPITALS, MIXED_CASE = range(5)

# A distinct form.
FORM = np.dtype(
    [
        ("best_score", "f4"),  # of its candidates
        ("same_prefix", "f4"),  # how many known words have the prefix that this new one has
        ("same_suffix", "f4"),
        ("token", "i4"),  # ABSENT for a sign that the model does not know, which is passed over
        ("case", "u1"),
        ("checked", "?"),
        ("numeral", "?"),
        ("has_apostrophe", "?"),  # other than that of `'s`
        ("nonword", "?"),  # no dictionary has it, and no model but as a likely typo
    ]
)

# A token in its text.
PLACE = np.dtype(
    [
        ("form", "i4"),
        ("text", "i4"),  # counted from the first of the batch
        ("repeats", "f4"),  # how often the text and the history have its word elsewhere
        ("text_size", "f4"),  # in words, with the history's
        ("care", "f4"),  # by how many tenfolds the writer misspells less than a careless one
        ("first", "?"),  # in its sentence
        ("checked", "?"),
        ("part", "?"),  # of a compound or a name
        ("in_code", "?"),  # whether the text's code has its word
        ("telling_case", "?"),  # whether the writer uses both cases here, and had the choice
        ("beside_capital", "?"),
    ]
)

# One reading of one token. A token's arcs lie together, and the first keeps it as it was typed.
ARC = np.dtype([("weight", "f8"), ("token", "i4"), ("reading", "i4"), ("action", "u1")])
