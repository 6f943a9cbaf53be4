"""What differs by language. A language is a file here, and a row in profiles.py."""
