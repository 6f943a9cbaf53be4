"""Weighing the candidates for each word, and choosing among them in context."""
