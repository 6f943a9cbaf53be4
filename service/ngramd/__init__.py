"""N-gram language models with the smoothing chosen per query."""
