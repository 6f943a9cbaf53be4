"""A regular package, as spylls installs one of this name that would hide a bare folder."""
