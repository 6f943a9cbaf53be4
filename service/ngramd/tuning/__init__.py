"""Fitting a model's settings, and a mixture's weights, to held-out text."""
