"""The tokenizers that a model can have, and their table."""
