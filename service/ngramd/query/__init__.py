"""Questions to a model: scores, next words, perplexity, mixtures and generation."""
