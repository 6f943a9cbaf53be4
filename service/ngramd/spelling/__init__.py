"""Correcting text with a noisy channel, and splitting unspaced text into words.

The writer meant some words, and errors turned them into what was typed. The best guess at them
has the highest P(words) x P(typed | words): the language model times the error model.
Start at correction.py. Each folder imports only from those above it here:

    document     finding the words in a text, apart from its markup and code
    dictionary   what is a word: Hunspell's dictionaries, word lists, and the built-in English one
    lexicon      words as kernels read them, and how likely a word is that was never seen
    error_model  how likely one word is to be typed for another
    languages    what differs by language: sounds, learnt edits, a dictionary
    candidates   finding the words that a typed one may stand for
    index        what is worked out once for each model, dictionary and glossary
    decoding     weighing the candidates by the whole text, and choosing among them in context
    findings     turning those probabilities into edits and marks
"""
