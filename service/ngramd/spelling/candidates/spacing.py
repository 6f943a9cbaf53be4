"""Words run together, and words split apart. Only the hashes of the readings' words are set."""

import numpy as np

from ngramd.jit import Flags, Integers, kernel
from ngramd.spelling.candidates.readings import EVERY_TEXT, HYPHENATE, JOIN, READING, SPLIT, Records
from ngramd.spelling.lexicon.hash_table import EMPTY_HASH, extend_hash
from ngramd.spelling.lexicon.letters import LONGEST_WORD, Spellings, letters_of
from ngramd.spelling.lexicon.words import ABSENT, ENTRY, Entries, Lexicon, hash_of, rank_of

# In log10. This only chooses among a word's splits, and the best is weighed like any reading.
_SPACE_COST = 3.0


@kernel
def splits(lexicon: Lexicon, forms: Spellings, wanted: Flags) -> tuple[Records, Entries]:
    """The likeliest way, context aside, to cut each wanted form into known words.

    Two words are also read with a hyphen between them.
    """
    records = np.zeros(2 * len(wanted), READING)
    words = np.zeros(len(forms.letters) + 2 * len(wanted), ENTRY)
    # For each letter: the best score of the rest of the form, and where its first word ends.
    scores, ends = np.empty(LONGEST_WORD + 1), np.empty(LONGEST_WORD, np.int64)
    count = written = 0
    for form in range(len(wanted)):
        letters = letters_of(forms, form)[: LONGEST_WORD * wanted[form]]
        scores[len(letters)] = 0.0
        for start in range(len(letters) - 1, -1, -1):
            scores[start], hashed = -np.inf, EMPTY_HASH
            for end in range(start + 1, len(letters) + (start > 0)):
                hashed = extend_hash(hashed, letters[end - 1])
                rank = rank_of(lexicon, hashed) if scores[end] > -np.inf else ABSENT
                if rank != ABSENT and lexicon.entries[rank].suggestible:
                    score = lexicon.log10_prior[rank] - _SPACE_COST + scores[end]
                    if score > scores[start]:
                        scores[start], ends[start] = score, end
        if len(letters) == 0 or scores[0] == -np.inf:
            continue
        for action in SPLIT, HYPHENATE:
            reading, start = records[count], 0
            reading.action, reading.owner, reading.text = action, form, EVERY_TEXT
            while start < len(letters):
                words[written].hash = hash_of(letters[start : ends[start]])
                start, written, reading.size = ends[start], written + 1, reading.size + 1
            count += 1
            if reading.size > 2:
                break
    return records[:count], words[:written]


@kernel
def joins(
    lexicon: Lexicon, forms: Spellings, form: Integers, joinable: Flags
) -> tuple[Records, Entries]:
    """Each joinable token that makes a known word with the token before it."""
    records, words = np.zeros(len(form), READING), np.zeros(len(form), ENTRY)
    count = 0
    for token in range(1, len(form)):
        if joinable[token]:
            hashed = hash_of(letters_of(forms, form[token - 1]))
            for letter in letters_of(forms, form[token]):
                hashed = extend_hash(hashed, letter)
            if rank_of(lexicon, hashed) != ABSENT:
                reading, words[count].hash = records[count], hashed
                reading.action, reading.size, reading.owner = JOIN, 1, token
                reading.text = EVERY_TEXT
                count += 1
    return records[:count], words[:count]
