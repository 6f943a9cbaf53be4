"""Finding the words in a text."""
