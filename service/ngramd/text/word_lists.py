"""Reading a list that has one word on each line."""

import os
from collections.abc import Iterator
from itertools import chain

from ngramd.errors import InvalidInput
from ngramd.text.files import open_files
from ngramd.text.listing import expand
from ngramd.text.prose import is_blank
from ngramd.text.sources import Part, file_lines, naming_file


def read_word_list(path: str | os.PathLike[str], encoding: str = "utf-8") -> Iterator[str]:
    for file in chain.from_iterable(map(open_files, expand([path]))):
        separators = " \t,;" if file.suffix == ".csv" else " \t"
        with naming_file(Part(file.name)):
            for line in file_lines(file, encoding):
                word = line.strip(" \t")
                if len(word) > 1 and any(separator in word for separator in separators):
                    raise InvalidInput(
                        f"{file.name} has the line {line!r:.80}: a word list has one word on each "
                        "line, and nothing else.",
                        "word_list",
                    )
                if not is_blank(word):
                    yield word
