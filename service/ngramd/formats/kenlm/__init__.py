"""KenLM's binary files, in all six layouts."""
