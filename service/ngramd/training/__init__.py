"""From text or counts to a model file."""
