"""Reading files, splitting sentences and cutting tokens."""
