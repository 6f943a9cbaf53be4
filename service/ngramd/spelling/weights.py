"""The corrector's scalar settings, in log10 units.

They were chosen for the likelihood of the right words in the jfleg and holbrook sets and in clean
Wikipedia text, which also makes the probabilities fit to use as thresholds.
"""

# How much each source of evidence counts. A model is too sure of its long n-grams outside its
# own kind of text, so the probability given one word of context has a say as well.
MODEL = 0.69
PAIRS = 0.25
FREQUENCY = -0.19
EDITS = 0.82

# The price of changing a word, and the extra for one of up to three letters.
NEW_WORD = 1.0
KNOWN_WORD = 1.5
SHORT_WORD = 1.5
# Taken off a known word's price for each tenfold by which the word's count passes WELL_ATTESTED.
ATTESTED_WORD = 0.7
WELL_ATTESTED = 5000
# A word of the training text that is no commoner than typos of some other word is probably one.
SUSPECTED_TYPO = 0.8
# The price of changing a word with a capital inside a sentence.
NAME = 1.0
# The price of each tenfold by which a suggestion is rarer than RARE, or for a name, UNCOMMON.
RARE_SUGGESTION = 2.0
RARE, UNCOMMON = -6.0, -4.4
