"""The three tokenizers: where they cut, and how they fold a token."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ngramd.errors import InvalidInput
from ngramd.jit import Ids
from ngramd.text.cutting import GIVEN_TOKEN, HAN, PADDING, SENTENCE_END, Cuts, character_kinds, cut

BOS, EOS, UNK = "<s>", "</s>", "<unk>"
MARKERS = (BOS, EOS, UNK)
TOKENIZERS = ("words", "whitespace", "characters")
CASES = ("keep", "lower", "upper")
MAX_BATCH_BYTES = 1 << 30  # offsets are 32-bit

Sentence = str | Sequence[str]

_FIRST_LETTER_TO_FLIP = {"keep": 0, "lower": ord("A"), "upper": ord("a")}
_HAN = "".join(f"{chr(first)}-{chr(last)}" for first, last in HAN) + "，。、；：？！"
_UNWRITTEN_SPACE = re.compile(rf" (?=[.,;:!?%)\]”{_HAN}])|(?<=[(\[“${_HAN}]) ")
_TAIL = [PADDING]
_NORMALIZED_AT_ONCE = 256


@dataclass(frozen=True)
class Tokenizer:
    name: str
    case: str

    def __post_init__(self) -> None:
        for field, value, known in (
            ("tokenizer", self.name, TOKENIZERS),
            ("case", self.case, CASES),
        ):
            if value not in known:
                raise InvalidInput(f"Unknown {field} {value!r}: use {', '.join(known)}.", field)

    @classmethod
    def for_training(cls, name: str, keep_case: bool) -> "Tokenizer":
        return cls(name, "keep" if keep_case or name == "whitespace" else "lower")

    @property
    def folds(self) -> bool:
        """Whether `fold` can change a token."""
        return self.name != "whitespace" or self.case != "keep"

    def fold(self, token: str) -> str:
        """The form in which a model stores a token."""
        if self.name != "whitespace" and not token.isascii():
            token = normalized("NFD", token)
        if self.case == "lower":
            token = token.casefold()
        elif self.case == "upper":
            token = token.lower() if token.lower() in MARKERS else token.upper()
        if self.name == "whitespace" or token.isascii():
            return token
        token = normalized("NFC", token)
        return token.replace("’", "'") if self.name == "words" else token

    def cut(self, sentences: Sequence[Sentence], field: str = "sentences") -> Cuts:
        """Find the tokens of a batch. Only their ASCII letters are folded so far."""
        return self._cut(join_sentences(sentences, field), _FIRST_LETTER_TO_FLIP[self.case])

    def cut_as_spelt(self, sentences: Sequence[Sentence]) -> Cuts:
        return self._cut(join_sentences(sentences, "sentences"), 0)

    def cut_lines(self, lines: bytes) -> Cuts:
        """Find the tokens, as they are spelt, of valid UTF-8 lines that each end in a line feed."""
        return self._cut(bytearray(lines.replace(b"\n", SENTENCE_END) + PADDING), 0)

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

    def join(self, tokens: Sequence[str]) -> str:
        return ("" if self.name == "characters" else " ").join(tokens)

    def as_text(self, tokens: Sequence[str]) -> str:
        """Tokens for people to read, without the spaces that `words` would not have found."""
        text = self.join(tokens)
        return _UNWRITTEN_SPACE.sub("", text) if self.name == "words" else text

    def _cut(self, text: bytearray, flip_case_from: int) -> Cuts:
        if len(text) > MAX_BATCH_BYTES:
            raise InvalidInput("These sentences are over 1 GB together: split them into lines.")
        return cut(np.frombuffer(text, np.uint8), character_kinds(self.name), flip_case_from)


AS_GIVEN = Tokenizer("whitespace", "keep")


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
