"""The same text and models for both sides of a comparison, built once in a work folder."""

import functools
import mmap
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import kenlm

import ngramd
from ngramd.store.file import advise, gather_huge_pages
from ngramd.text.sources import Reading, read_sentences

ORDER = 5

# What a KenLM user would put in front of it. It cuts nearly as the `words` tokenizer does.
_TOKEN = re.compile(r"\w+(?:['’]\w+|(?<=\d)[.,]\d+)*|\S")


def tokenize(line):
    return " ".join(_TOKEN.findall(line.lower()))


def spell_out(line):
    return " ".join(line.lower().replace(" ", "_"))


def read_lines(path):
    return list(read_sentences([str(path)], Reading()))


@dataclass(frozen=True)
class Workbench:
    corpus: Path  # raw text, a sentence a line
    kenlm_bin: Path
    folder: Path

    @property
    def name(self):
        return self.corpus.name.partition(".txt")[0]

    def file(self, suffix, make):
        """A file of this corpus, which `make(path)` writes if it is not there yet."""
        path = self.folder / f"{self.name}.{suffix}"
        if not path.exists():
            draft = path.with_name(f"draft.{path.name}")
            make(draft)
            draft.rename(path)
        return path

    def text(self, rewrite=tokenize):
        def write(path):
            with path.open("w", encoding="utf-8") as file:
                lines = read_sentences([str(self.corpus)], Reading())
                file.writelines(rewrite(line) + "\n" for line in lines)

        return self.file(f"{rewrite.__name__}.txt", write)

    def lmplz(self, text, arpa, *options):
        program = self.kenlm_bin / "lmplz"
        return [
            program,
            "-o",
            str(ORDER),
            "-T",
            self.folder,
            "--text",
            text,
            "--arpa",
            arpa,
            *options,
        ]

    def build_binary(self, arpa, binary):
        return [self.kenlm_bin / "build_binary", arpa, binary]

    def arpa(self, rewrite=tokenize):
        options = "-S", "6G", "--discount_fallback"
        return self.file(
            f"{rewrite.__name__}.arpa",
            lambda path: _run(self.lmplz(self.text(rewrite), path, *options)),
        )

    def binary(self, rewrite=tokenize):
        """KenLM's probing model, its fastest, cached in huge pages as ours is."""
        path = self.file(
            f"{rewrite.__name__}.binary",
            lambda path: _run(self.build_binary(self.arpa(rewrite), path)),
        )
        with (
            path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as memory,
        ):
            advise(memory, "MADV_HUGEPAGE")
            memory[:: mmap.PAGESIZE]  # reads it in
            gather_huge_pages(memory)
        return path

    def model_file(self, kind="whitespace"):
        """`kind` is a tokenizer, or "imported" for KenLM's own ARPA file."""

        def make(path):
            if kind == "imported":
                ngramd.import_arpa(self.arpa(), path, force=True)
            else:
                text = self.text() if kind == "whitespace" else self.corpus
                ngramd.train(files=text, output=path, order=ORDER, tokenizer=kind, force=True)

        return self.file(f"{kind}.ngram", make)

    @functools.cache  # noqa: B019
    def model(self, kind="whitespace"):
        return ngramd.load(self.model_file(kind))

    @functools.cache  # noqa: B019
    def peer(self, rewrite=tokenize):
        return kenlm.Model(str(self.binary(rewrite)))


def _run(command):
    subprocess.run(command, check=True, capture_output=True)
