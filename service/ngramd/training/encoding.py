"""Stage 1: a source becomes blocks of word ids on disk, numbered by its own symbol table."""

from dataclasses import dataclass

import numpy as np

from ngramd.jit import Ids
from ngramd.training.job import Job, Report
from ngramd.training.records import TALLIES, Block
from ngramd.training.scratch import Saved, ScratchFile
from ngramd.training.sources import Source
from ngramd.training.symbols import SymbolTable, grown, renumber


@dataclass(frozen=True)
class SavedBlock:
    kind: type[Block]
    arrays: dict[str, Saved]

    def load(self, word_ids: Ids) -> Block:
        """The block, with the model's id for each of its source's own."""
        block = self.kind(**{name: saved.load() for name, saved in self.arrays.items()})
        renumber(block.ids.reshape(-1), word_ids)
        return block


@dataclass(frozen=True, kw_only=True)
class Encoded:
    blocks: list[SavedBlock]
    spellings: Saved
    tallies: Saved
    tokens: int
    listed_lengths: set[int]
    given_counts: float


def encode(job: Job, source: Source, report: Report) -> Encoded:
    symbols, tallies = SymbolTable(), np.zeros((0, TALLIES))
    blocks, tokens, listed_lengths, given_counts = [], 0, set(), 0.0
    with ScratchFile(job.scratch) as file:
        for block in source.read(symbols, job.tokenizer):
            job.budget.check_vocabulary(symbols.size)
            if len(tallies) < symbols.size:
                tallies = grown(tallies, 3 * symbols.size // 2)
            block.tally(tallies, symbols)
            arrays = {name: file.save(array) for name, array in vars(block).items()}
            blocks.append(SavedBlock(type(block), arrays))
            tokens += block.ids.size
            listed_lengths |= block.listed_lengths()
            given_counts += block.given_counts()
            report(block.ids.size)
        return Encoded(
            blocks=blocks,
            spellings=file.save(symbols.text),
            tallies=file.save(grown(tallies, symbols.size)[: symbols.size]),
            tokens=tokens,
            listed_lengths=listed_lengths,
            given_counts=given_counts,
        )
