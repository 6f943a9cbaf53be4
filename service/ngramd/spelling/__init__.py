"""Ranking candidates, correcting text and splitting unspaced text into words."""
