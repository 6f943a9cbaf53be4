"""The table of tokenizers, and choosing one for a new model or for a mixture."""

import dataclasses
from collections.abc import Sequence

from ngramd.errors import InvalidInput
from ngramd.text.languages import UNSTATED, language_of, standard_code
from ngramd.text.tokenizer import Tokenizer
from ngramd.text.tokenizers.characters import Characters
from ngramd.text.tokenizers.pieces import Pieces
from ngramd.text.tokenizers.words import Words
from ngramd.text.unicode_rules import NEWEST_RULES

TOKENIZERS: dict[str, type[Tokenizer]] = {
    kind.name: kind for kind in (Words, Tokenizer, Characters, Pieces)
}


def tokenizer_kind(name: str) -> type[Tokenizer]:
    if name not in TOKENIZERS:
        raise InvalidInput(f"Unknown tokenizer {name!r}: use {', '.join(TOKENIZERS)}.", "tokenizer")
    return TOKENIZERS[name]


def new_tokenizer(
    name: str,
    case: str | None = None,
    language: str | None = None,
    piece_model: bytes | None = None,
    normalize: str | None = None,
) -> Tokenizer:
    """A tokenizer from a user's choices. Without `case`, one that normalizes folds to lower."""
    kind = tokenizer_kind(name)
    case = case or ("lower" if kind.normalizes else "keep")
    stated = language_of(standard_code(language))
    if kind is Pieces and piece_model is not None:
        return Pieces(case=case, language=stated, piece_model=piece_model, normalize=normalize)
    if kind is Pieces or piece_model is not None or normalize is not None:
        raise InvalidInput(
            "--tokenizer sentencepiece and --pieces FILE.model go together, and --normalize "
            "needs both.",
            "pieces",
        )
    return kind(case=case, language=stated, rules=NEWEST_RULES)


def with_language(tokenizer: Tokenizer, code: str | None) -> Tokenizer:
    """An existing model's tokenizer with its language stated, if that folds its words alike."""
    language = language_of(standard_code(code)) if code else tokenizer.language
    if language.case_pairs != tokenizer.language.case_pairs and tokenizer.case != "keep":
        raise InvalidInput(
            f"The base has folded its words' case in another way than {language.code} does: "
            "leave out --language, or train on all the text again.",
            "language",
        )
    return dataclasses.replace(tokenizer, language=language)


def shared_tokenizer(tokenizers: Sequence[Tokenizer]) -> Tokenizer:
    """What cuts a mixture's queries: the newest of its parts' rules, and their first language."""
    first = tokenizers[0]
    if all(each == first for each in tokenizers):
        return first
    rules = max(each.rules for each in tokenizers)
    language = next((each.language for each in tokenizers if each.language.code), UNSTATED)
    alike = {dataclasses.replace(each, rules=rules, language=language): 0 for each in tokenizers}
    if len(alike) > 1:
        names = " and ".join(f"{each.name} (case: {each.case})" for each in alike)
        raise InvalidInput(
            f"Models with different tokenizers cannot be mixed: these have {names}. "
            "Train or import them with the same tokenizer, case and pieces.",
            "model",
        )
    return next(iter(alike))
