"""Correcting text: the stages of the noisy channel, from a request to its answer."""

from collections.abc import Sequence

from ngramd import arguments
from ngramd.errors import InvalidInput
from ngramd.pacing import reserve
from ngramd.query.scorer import Scorer
from ngramd.spelling.answer import Correction, Finding, make_correction
from ngramd.spelling.checks import check_texts
from ngramd.spelling.decoding.decoder import apply_error_model, apply_language_model
from ngramd.spelling.decoding.evidence import Writer, gather_evidence
from ngramd.spelling.decoding.own_words import index_terms, terms_among
from ngramd.spelling.decoding.unfinished import without_unfinished_words
from ngramd.spelling.dictionary.regions import REGIONS
from ngramd.spelling.document.apostrophes import split_clitics
from ngramd.spelling.document.tokens import token_batches
from ngramd.spelling.findings.deciding import Limits, make_findings
from ngramd.spelling.findings.slips import add_slips
from ngramd.spelling.findings.writing import Scribe
from ngramd.spelling.index.glossary import open_glossary
from ngramd.spelling.index.sources import ListSource, Sources
from ngramd.spelling.lexicon.folding import WORD, fold

# A longer text is read in stretches of this many characters, which bounds memory.
EVIDENCE_CHARACTERS = 100_000
# What is held for a character that is being corrected, for one of a whole text, and for a finding.
_BYTES_A_CHARACTER, _MASK_BYTES, _BYTES_A_FINDING = 250, 6, 600


def prepare(scorer: Scorer) -> None:
    """Build or map the indexes, so that no request waits for them."""
    if scorer.tokenizer.has_words:
        Sources(scorer)


def correct(
    scorer: Scorer,
    texts: Sequence[str],
    *,
    suggestions: int = arguments.SUGGESTIONS.default,
    min_confidence: float = arguments.MIN_CONFIDENCE.default,
    ignore: Sequence[str] = (),
    offsets: str = arguments.OFFSETS.default,
    glossary: Sequence[str] = (),
    history: str | None = None,
    typing: bool = False,
    region: str | None = None,
) -> list[Correction]:
    """Each text corrected, with its edits and the probable misspellings that were not edited.

    A word is changed if its best alternative is likelier than the word itself, and has a
    probability of at least `min_confidence`.
    """
    texts = check_texts(texts, "texts")
    limits = Limits(
        arguments.SUGGESTIONS.check(suggestions), arguments.MIN_CONFIDENCE.check(min_confidence)
    )
    utf16 = arguments.OFFSETS.check(offsets) == "utf16"
    wanted_region = 0 if region is None else REGIONS[arguments.REGION.check(region)]
    at_once = min(sum(map(len, texts)), EVIDENCE_CHARACTERS)
    reserve(_BYTES_A_CHARACTER * at_once + _MASK_BYTES * max(map(len, texts), default=0))
    sources = Sources(scorer)
    writer = _add_writers_words(sources, ignore, glossary, history)

    findings: list[list[Finding]] = [[] for _ in texts]
    # 1. Find the words, apart from markup and code.
    for tokens in token_batches(texts, scorer.tokenizer.splitter, EVIDENCE_CHARACTERS):
        if typing:
            tokens = without_unfinished_words(sources, texts, tokens)
        # 2. Look them up, find their candidates, and count what recurs in each text.
        if evidence := gather_evidence(sources, tokens, writer):
            # 3. Weigh each reading by how likely it is to be typed so, and then by its context.
            choices = apply_error_model(sources, evidence)
            arcs, probabilities = apply_language_model(scorer, evidence, choices)
            # 4. Edit, mark or leave each token, and add the slips that rules find.
            scribe = Scribe(sources, texts, evidence, choices, wanted_region, writer.regional_lean)
            found = make_findings(scribe, arcs, probabilities, limits)
            add_slips(scribe, found, limits.min_confidence)
            reserve(_BYTES_A_FINDING * len(found))
            for token in sorted(found):
                findings[scribe.text[token]].append(found[token])
    return [make_correction(*each, utf16) for each in zip(texts, findings, strict=True)]


def _add_writers_words(
    sources: Sources, ignore: Sequence[str], glossary: Sequence[str], history: str | None
) -> Writer:
    """Append the glossary and the history's terms to `sources`, and return the other options."""
    words = WORD.findall(" ".join(check_texts(ignore, "ignore")))
    writer = Writer(frozenset(split_clitics(fold(word, sources.language))[1] for word in words))
    if items := check_texts(glossary, "glossary"):
        index, pairs = open_glossary(items, sources.profile, sources.language)
        sources.lists.append(ListSource(index, sources.profile))
        writer = writer._replace(phrase_pairs=pairs)
    if history is None:
        return writer
    if not isinstance(history, str):
        raise InvalidInput(
            "history must be one string: join its parts with blank lines.", "history"
        )
    latest = check_texts([history[-EVIDENCE_CHARACTERS:]], "history")
    for tokens in token_batches(latest, sources.scorer.tokenizer.splitter, EVIDENCE_CHARACTERS):
        if past := gather_evidence(sources, tokens, writer):
            for terms in terms_among(past.tokens, past.forms, past.places["checked"]).values():
                sources.lists.append(ListSource(index_terms(sources, terms), sources.profile))
            writer = writer._replace(
                history=past.tallies[0], regional_lean=past.regional_leans()[0]
            )
    return writer
