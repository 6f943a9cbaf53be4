"""All that the speller works out once for each model, and where that is kept."""
