"""What every tokenizer does: it cuts sentences into tokens, and folds a token for storing."""

import functools
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np

from ngramd.errors import InvalidInput
from ngramd.jit import Bytes, Ids
from ngramd.text.cutting import (
    GIVEN_TOKEN,
    PADDING,
    SENTENCE_END,
    Cuts,
    ascii_space_kinds,
    cut,
)
from ngramd.text.languages import UNSTATED, Language
from ngramd.text.prose import SentenceSplitter, sentence_splitter, split_lines
from ngramd.text.unicode_rules import NEWEST_RULES, RULES

BOS, EOS, UNK = "<s>", "</s>", "<unk>"
MARKERS = (BOS, EOS, UNK)
CASES = ("keep", "lower", "upper")
MAX_BATCH_BYTES = 1 << 30  # offsets are 32-bit

Sentence = str | Sequence[str]

_FIRST_LETTER_TO_FLIP = {"keep": 0, "lower": ord("A"), "upper": ord("a")}
_TAIL = [PADDING]
_NORMALIZED_AT_ONCE = 256


@dataclass(frozen=True, kw_only=True)
class Tokenizer:
    """Splits at ASCII white space, and changes nothing but case. The others refine this one."""

    name: ClassVar[str] = "whitespace"
    has_words: ClassVar[bool] = True  # whether its tokens are words, which can be misspelt
    keeps_spaces: ClassVar[bool] = False  # whether a space is a token
    normalizes: ClassVar[bool] = False  # whether it unifies spellings, and by default case too

    case: str = "keep"
    language: Language = UNSTATED
    rules: int = NEWEST_RULES

    def __post_init__(self) -> None:
        if self.case not in CASES:
            raise InvalidInput(f"Unknown case {self.case!r}: use {', '.join(CASES)}.", "case")
        if self.rules not in RULES:
            raise InvalidInput(f"Unknown rules for cutting, {self.rules!r}: upgrade ngramd.")

    @classmethod
    def from_attachments(cls, attachments: Mapping[str, memoryview], **fields: Any) -> Self:
        """The tokenizer of a model file."""
        return cls(**fields)

    @property
    def attachments(self) -> dict[str, bytes]:
        """What a model file must carry for this tokenizer, besides the fields of this class."""
        return {}

    @property
    def folds(self) -> bool:
        """Whether `fold` can change a token."""
        return self.normalizes or self.case != "keep"

    @property
    def splitter(self) -> SentenceSplitter:
        """What finds the sentences of prose."""
        return sentence_splitter(self.language, self.rules)

    def sentences(self, document: str, prose: bool) -> list[str]:
        """A document's sentences: those of running text, or else its lines."""
        return self.splitter.split(document) if prose else split_lines(document)

    def fold(self, token: str) -> str:
        """The form in which a model stores a token."""
        if self.case == "lower":
            return self._with_own_case_pairs(token).casefold()
        if self.case == "upper":
            is_marker = token.lower() in MARKERS
            return token.lower() if is_marker else self._with_own_case_pairs(token).upper()
        return token

    def cut(self, sentences: Sequence[Sentence], field: str = "sentences") -> Cuts:
        """Find the tokens of a batch. Only their ASCII letters are folded so far."""
        if self.language.case_pairs:
            pair = self._with_own_case_pairs
            sentences = [pair(each) if isinstance(each, str) else each for each in sentences]
        return self._cut(self._joined(sentences, field), _FIRST_LETTER_TO_FLIP[self.case])

    def cut_as_spelt(self, sentences: Sequence[Sentence]) -> Cuts:
        return self._cut(self._joined(sentences, "sentences"), 0)

    def cut_lines(self, lines: str) -> Cuts:
        """Find the tokens, as they are spelt, of lines that each end in a line feed."""
        return self._cut(bytearray(lines.encode().replace(b"\n", SENTENCE_END) + PADDING), 0)

    def split(self, text: str) -> list[str]:
        """The folded tokens of one sentence."""
        cuts = self.cut([text], "text")
        return self.folded_tokens(cuts, np.arange(len(cuts.starts), dtype=np.int32))

    def folded_tokens(self, cuts: Cuts, tokens: Ids) -> list[str]:
        """Some tokens of a batch. One that came in a list stays as it is."""
        text, folded = cuts.text.data, []
        for start, end in zip(
            cuts.starts[tokens].tolist(), cuts.ends[tokens].tolist(), strict=True
        ):
            token = str(text[start:end], "utf-8")
            folded.append(token if text[start - 1 : start] == GIVEN_TOKEN else self.fold(token))
        return folded

    def as_text(self, tokens: Sequence[str]) -> str:
        """Tokens for people to read."""
        return " ".join(tokens)

    @functools.cached_property
    def character_kinds(self) -> Bytes:
        """The table by which the kernel cuts."""
        return ascii_space_kinds()

    def _joined(self, sentences: Sequence[Sentence], field: str) -> bytearray:
        return join_sentences(sentences, field)

    def _cut(self, text: bytearray, flip_case_from: int) -> Cuts:
        if len(text) > MAX_BATCH_BYTES:
            raise InvalidInput("These sentences are over 1 GB together: split them into lines.")
        return cut(np.frombuffer(text, np.uint8), self.character_kinds, flip_case_from)

    def _with_own_case_pairs(self, text: str) -> str:
        """Change the case of the letters that the language pairs differently from Unicode."""
        if self.case == "lower":
            for capital, small in self.language.case_pairs:
                text = text.replace(capital, small)
        elif self.case == "upper":
            for capital, small in reversed(self.language.case_pairs):
                text = text.replace(small, capital)
        return text


AS_GIVEN = Tokenizer()


def normalized(form: Literal["NFC", "NFD"], word: str) -> str:
    """A very long word goes piece by piece, as time is quadratic in a run of combining marks."""
    if len(word) <= _NORMALIZED_AT_ONCE:
        return unicodedata.normalize(form, word)
    starts = range(0, len(word), _NORMALIZED_AT_ONCE)
    return "".join(normalized(form, word[start : start + _NORMALIZED_AT_ONCE]) for start in starts)


def join_sentences(sentences: Sequence[Sentence], field: str) -> bytearray:
    """The buffer that `cut` reads."""
    try:
        try:
            encoded = list(map(str.encode, sentences))  # type: ignore[arg-type]
        except TypeError:
            encoded = list(map(_encode, sentences))
    except UnicodeEncodeError as error:
        surrogate = ord(error.object[error.start])
        raise InvalidInput(
            f"The text holds the lone surrogate U+{surrogate:04X}, which is half a character: "
            "send whole Unicode characters.",
            field,
        ) from None
    except TypeError:
        raise InvalidInput("A sentence must be a string or a list of strings.", field) from None
    return bytearray(SENTENCE_END).join(encoded + _TAIL)


def _encode(sentence: Sentence) -> bytes:
    if isinstance(sentence, str):
        return sentence.encode()
    if not isinstance(sentence, list | tuple):
        raise TypeError
    return GIVEN_TOKEN.join([b"", *map(str.encode, sentence)])
