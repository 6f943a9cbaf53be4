"""WikiText-2's files, as lines and as articles."""

import re

import ngramd
from ngramd.text.sources import Reading, read_sentences

_TITLE = re.compile(r"\s*= [^=].* =\s*")


def read_lines(path):
    return list(read_sentences([str(path)], Reading()))


def read_articles(path):
    """An article, which is a list of lines, starts at each `= Title =`."""
    articles = []
    for line in read_lines(path):
        if _TITLE.fullmatch(line) or not articles:
            articles.append([])
        articles[-1].append(line)
    return articles


def word_model(train):
    return ngramd.train(read_lines(train), order=5, tokenizer="whitespace")


def character_model(train):
    return ngramd.train(read_lines(train), order=7, tokenizer="characters")
