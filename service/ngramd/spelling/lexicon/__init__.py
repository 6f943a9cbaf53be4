"""The words that exist, and how likely a word is that was never seen."""
