"""Adapting a model to the document at hand, with caches of the document's own n-grams.

`mixing` has the formula, `rows` what it remembers, and `settings` its fitted numbers. `caches`
runs it over a stream of any length, and `adapter` wraps a scorer in it.
"""
