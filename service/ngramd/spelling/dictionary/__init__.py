"""Which words are right, apart from how likely a model finds them."""
