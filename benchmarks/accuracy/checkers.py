"""What ngramd and hunspell say about some texts, in one form."""

import os
import re
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

import ngramd
from ngramd.model import Model
from ngramd.starter import starter_path

_CHUNK = re.compile(r"\S{1,200}")  # hunspell cuts long lines, so it is given short ones


class Mark(NamedTuple):
    """A stretch that a checker underlines. It is an edit if it has a replacement."""

    start: int
    end: int
    replacement: str | None
    probability: float = 0.0

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end

    def in_context(self, text: str) -> str:
        before, after = text[max(self.start - 40, 0) : self.start], text[self.end : self.end + 30]
        change = f" -> {self.replacement} {self.probability:.2f}" if self.replacement else ""
        return " ".join(f"{before}⟦{text[self.start : self.end]}{change}⟧{after}".split())


def load_model(name: str) -> Model:
    model = ngramd.load(starter_path() if name == "starter" else name)
    model.prepare_spelling()
    return model


def ngramd_marks(model: Model, texts: list[str]) -> list[list[Mark]]:
    return [
        [Mark(e.start, e.end, e.suggestions[0].text, e.suggestions[0].probability) for e in r.edits]
        + [Mark(word.start, word.end, None) for word in r.unknown]
        for r in model.correct(texts)
    ]


def hunspell_marks(dictionary: str, texts: list[str]) -> list[list[Mark]]:
    """Every word that the hunspell program refuses, with its first suggestion as the edit."""
    chunks = sorted({chunk for text in texts for chunk in _CHUNK.findall(text)})
    output = subprocess.run(
        ["hunspell", "-a", "-i", "utf-8", "-d", dictionary],
        input="".join(f"^{chunk}\n" for chunk in chunks),
        env=os.environ | {"LC_ALL": "C.UTF-8"},
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    ).stdout
    # After a banner, each chunk's answer is a line for each word, and then an empty line.
    answers = re.findall(r"((?:.+\n)*)\n", output.partition("\n")[2])
    refused = {c: list(_refused(c, answer)) for c, answer in zip(chunks, answers, strict=True)}
    return [
        [
            Mark(chunk.start() + mark.start, chunk.start() + mark.end, mark.replacement)
            for chunk in _CHUNK.finditer(text)
            for mark in refused[chunk[0]]
        ]
        for text in texts
    ]


def _refused(chunk: str, answer: str) -> Iterator[Mark]:
    """Read the lines `& word count offset: suggestions` and `# word offset`."""
    end = 0
    for word, suggestion in re.findall(r"^[&#] (\S+) [\d ]+(?:: ([^,\n]+))?", answer, re.MULTILINE):
        start = chunk.index(word, end)
        end = start + len(word)
        yield Mark(start, end, suggestion or None)


def apply_marks(text: str, marks: list[Mark]) -> str:
    for mark in sorted(marks, key=lambda mark: -mark.start):
        if mark.replacement is not None:
            text = text[: mark.start] + mark.replacement + text[mark.end :]
    return text
