"""Correcting text with a noisy channel, and splitting unspaced text into words.

The writer meant some words, and errors turned them into what was typed. The best guess at them
has the highest P(words) x P(typed | words): the language model times the error model.
Start at correction.py. Each folder imports only from those above it here:

    lexicon      the words that exist, and how likely a word is that was never seen
    error_model  how likely one word is to be typed for another
    languages    what differs by language: learnt edits, sounds, regional spellings, weights
    document     finding the words in a text
    candidates   finding the words that a typed one may stand for
    index        all that is worked out once for each model
    decoding     weighing the candidates, and choosing among them in context
"""
