"""ARPA import and export."""
