"""From the probabilities of readings to the edits and marks that a caller gets."""
