"""Tokenizers for models of SentencePiece pieces, with their piece model and without it."""

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from ngramd.errors import InvalidInput
from ngramd.text.cutting import Cuts
from ngramd.text.prose import is_blank, split_lines
from ngramd.text.tokenizer import Sentence, Tokenizer, join_sentences
from ngramd.text.tokenizers.clean_up import CLEAN_UPS

WORD_START = "▁"  # stands for the space before a piece

_LINE_END = re.compile(r"[\r\n]")
_LETTER, _TWO_WORDS = re.compile(r"[^\W\d_]"), re.compile(r"\w \w")


@dataclass(frozen=True, kw_only=True)
class Pieces(Tokenizer):
    """Cuts with a SentencePiece model, after the clean-up that `normalize` names."""

    name = "sentencepiece"
    has_words = False

    piece_model: bytes = field(repr=False)
    normalize: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.case != "keep":
            raise InvalidInput("A piece model decides on case itself: leave out --case.", "case")
        if self.normalize is not None and self.normalize not in CLEAN_UPS:
            names = " or ".join(CLEAN_UPS)
            raise InvalidInput(f"Unknown normalize {self.normalize!r}: use {names}.", "normalize")
        _processor(self.piece_model)

    @classmethod
    def from_attachments(cls, attachments: Mapping[str, memoryview], **fields: Any) -> Self:
        normalize = bytes(attachments.get("pieces.normalize", b"")).decode() or None
        model = bytes(attachments.get("pieces.model", b""))
        return cls(piece_model=model, normalize=normalize, **fields)

    @property
    def attachments(self) -> dict[str, bytes]:
        normalize = (self.normalize or "").encode()
        return {"pieces.model": self.piece_model, "pieces.normalize": normalize}

    def sentences(self, document: str, prose: bool) -> list[str]:
        """To CCNet and datatrove, a whole document is one sentence."""
        if self.normalize is None:
            return super().sentences(document, prose)
        # The clean-up deletes line ends and U+001F alike, and a sentence must be one line.
        return [] if is_blank(document) else [_LINE_END.sub("\x1f", document)]

    def cut_lines(self, lines: str) -> Cuts:
        return self.cut_as_spelt(split_lines(lines))

    def as_text(self, tokens: Sequence[str]) -> str:
        return "".join(tokens).replace(WORD_START, " ").removeprefix(" ")

    def _joined(self, sentences: Sequence[Sentence], field: str) -> bytearray:
        join_sentences(sentences, field)  # refuses what is not text, before the library sees it
        encode = _processor(self.piece_model).encode_as_pieces
        clean = CLEAN_UPS.get(self.normalize or "", str)
        spaced = [" ".join(encode(clean(s))) if isinstance(s, str) else s for s in sentences]
        return join_sentences(spaced, field)


class PiecesWithoutModel(Tokenizer):
    """`whitespace` over a vocabulary of pieces, to which raw text would be all but unknown."""

    has_words = False

    def _joined(self, sentences: Sequence[Sentence], field: str) -> bytearray:
        # A query's word or candidate may be the rest of a word, such as `ing`.
        raw = _TWO_WORDS if field == "queries" else _LETTER
        if any(isinstance(s, str) and WORD_START not in s and raw.search(s) for s in sentences):
            raise InvalidInput(
                f"This model's words are SentencePiece pieces, such as {WORD_START}the, and this "
                "text is not cut into them. Import the model with --tokenizer sentencepiece "
                "--pieces FILE.model, or send pieces.",
                field,
            )
        return join_sentences(sentences, field)


@functools.lru_cache(64)
def _processor(piece_model: bytes) -> Any:
    import sentencepiece  # slow to import, and few models need it

    try:
        processor = sentencepiece.SentencePieceProcessor(model_proto=piece_model)
        processor.encode_as_pieces("")  # an empty file fails only when it is used
    except RuntimeError:
        raise InvalidInput(
            "That is not a SentencePiece model: give the .model file, not the .vocab one.", "pieces"
        ) from None
    return processor
