"""What the speller may do with a token."""

from enum import IntEnum


class Role(IntEnum):
    """From the most freedom to the least. Where two rules apply, the greater role holds."""

    WORD = 0  # may get any edit
    PART = 1  # of a compound or a name: edited only if it is no word, and never joined or split
    KEPT = 2  # a word that is never edited or marked, such as a unit or an abbreviation
    CODE = 3  # a number, an identifier, an address or inline code
    SIGN = 4
