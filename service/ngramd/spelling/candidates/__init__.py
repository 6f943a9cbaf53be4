"""Finding the words that a typed word may stand for."""
