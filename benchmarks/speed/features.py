"""Every feature, as it is called through each interface, with its peer."""

import bisect
import functools
import itertools
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import ngramd
from benchmarks.accuracy.spelling import symspell
from benchmarks.speed import peers
from benchmarks.speed.workbench import spell_out, tokenize

KENLM, KENLM_LOOP = "kenlm", "kenlm loop"
GENERATED_TOKENS = 5


@dataclass
class Feature:
    """`library` and `peer` take a list of items; `request` makes a list of (path, body) of it."""

    name: str
    items: Sequence
    library: Callable
    peer_name: str
    peer: Callable
    kind: str = "whitespace"  # of the model
    request: Callable | None = None
    command: Sequence[str] | None = None  # for items on standard input, MODEL being put second
    peer_items: int | None = None  # a slow peer does only this many items a round
    batched: bool = True


def all_features(bench, raw, other):
    """`raw` is held-out text like the corpus, and `other` is of another kind.

    A model that only some features need is built in their first round, which is not counted.
    """
    sentences = list(map(tokenize, raw))
    yield from _scoring(bench, sentences)
    yield from _tokenizers(bench, raw)
    yield _score(bench, "score, other text", list(map(tokenize, other)))
    yield from _questions(bench, sentences)
    yield from _next_words(bench, sentences)
    yield from _spelling(bench, raw)


def _posts(path, key, **options):
    return lambda items: [(path, {key: items, **options})]


def _score(bench, name, sentences, kind="whitespace", peer=None, peer_name=KENLM, **options):
    flags = [f"--{option}={value}" for option, value in options.items()]
    return Feature(
        name,
        sentences,
        lambda batch: bench.model(kind).score(batch, **options),
        peer_name,
        peer or functools.partial(peers.scores, bench.peer()),
        kind,
        _posts("/v1/score", "sentences", fields=["log10_probability"], **options),
        ["score", *flags],
    )


def _scoring(bench, sentences):
    model, peer = bench.model(), bench.peer()
    for name in model.info()["smoothings"]:
        yield _score(bench, f"score, {name}", sentences, smoothing=name)
    fresh = ({"name": "kneser_ney", "discount": 0.5 + 1 / n} for n in itertools.count(3))
    score = functools.partial(peers.scores, peer)

    def with_new_parameters(batch):
        for first in range(0, len(batch), 1000):
            model.score(batch[first : first + 1000], smoothing=next(fresh))

    yield Feature("score, new parameters each call", sentences, with_new_parameters, KENLM, score)
    yield _score(bench, "score, ARPA model", sentences, "imported")
    yield Feature(
        "score, detail",
        sentences,
        lambda batch: model.score(batch, detail=True),
        KENLM,
        functools.partial(peers.details, peer),
        request=_posts("/v1/score", "sentences", detail=True),
        command=["score", "--detail", "--json"],
    )
    parts = [{"name": kind, "weight": 0.5} for kind in ("whitespace", "imported")]
    mixture = functools.cache(lambda: ngramd.mix([(bench.model(p["name"]), 0.5) for p in parts]))
    yield Feature(
        "score, mixture of two",
        sentences,
        lambda batch: mixture().score(batch),
        KENLM,
        functools.partial(peers.mixture, peer, peer),
        request=_posts("/v1/score", "sentences", model=parts, fields=["log10_probability"]),
        command=["score", "--mix", str(bench.model_file("imported")), "0.5"],
    )


def _tokenizers(bench, raw):
    for kind, rewrite, name in (
        ("words", tokenize, "kenlm, regex"),
        ("characters", spell_out, KENLM),
    ):
        peer = functools.partial(_rewritten_scores, bench, rewrite)
        yield _score(bench, f"score, {kind} tokenizer", raw, kind, peer, name)


def _rewritten_scores(bench, rewrite, lines):
    return peers.scores(bench.peer(rewrite), map(rewrite, lines))


def _questions(bench, sentences):
    model, peer, generator = bench.model(), bench.peer(), random.Random(0)
    yield Feature(
        "perplexity",
        sentences,
        model.perplexity,
        KENLM,
        functools.partial(peers.perplexity, peer),
        request=_posts("/v1/perplexity", "sentences"),
        command=["perplexity"],
    )
    long = [words for words in map(str.split, sentences) if len(words) > 6]
    yield Feature(
        "probability",
        [(" ".join(words[1:5]), words[5]) for words in long],
        model.probability,
        KENLM,
        functools.partial(peers.probabilities, peer),
        request=lambda queries: _posts("/v1/probability", "queries")(
            [{"context": context, "word": word} for context, word in queries]
        ),
    )
    queries = [
        {
            "left": " ".join(words[:3]),
            "right": " ".join(words[4:]),
            "candidates": [words[3], *(generator.choice(long)[3] for _ in range(4))],
        }
        for words in long[:30_000]
    ]
    rank = functools.partial(peers.rank, peer)
    yield Feature("rank", queries, model.rank, KENLM, rank, request=_posts("/v1/rank", "queries"))


def _next_words(bench, sentences):
    model, peer, generator = bench.model(), bench.peer(), random.Random(0)
    words = model.scorer.vocabulary.words()
    typed = [
        (" ".join(line[:cut]), line[cut][0])
        for line in map(str.split, sentences[:6000])
        for cut in [generator.randrange(len(line))]
    ]

    def loop(batch):
        return [peers.next_words(peer, words, context) for context, _ in batch]

    def loop_over_prefix(batch):
        for context, prefix in batch:
            first, end = (bisect.bisect(words, prefix + rest) for rest in ("", "\U0010ffff"))
            peers.next_words(peer, words[first:end], context)

    def feature(name, smoothing, prefixed, peer_name=KENLM_LOOP, peer=loop, peer_items=2):
        def options(context, prefix):
            return {"context": context, "prefix": prefix * prefixed, "smoothing": smoothing}

        def library(batch):
            for item in batch:
                model.next(**options(*item))

        def request(batch):
            return [("/v1/next", options(*item)) for item in batch]

        return Feature(
            name,
            typed,
            library,
            peer_name,
            peer,
            request=request,
            peer_items=peer_items,
            batched=False,
        )

    for name in model.info()["smoothings"]:
        yield feature(f"next, {name}", name, False)
        yield feature(f"next with a prefix, {name}", name, True)
    yield feature(
        "next with a prefix", None, True, "kenlm loop over the prefix", loop_over_prefix, 40
    )
    # Single tokens, as a sentence that ended early would be less work.
    yield Feature(
        "generate",
        [context for context, _ in typed[:300]],
        lambda batch: [_generate_fully(model, context) for context in batch],
        KENLM_LOOP,
        lambda batch: [peers.generate(peer, words, c, GENERATED_TOKENS) for c in batch],
        request=lambda batch: [
            ("/v1/generate", {"context": c, "count": GENERATED_TOKENS, "max_tokens": 1})
            for c in batch
        ],
        peer_items=1,
        batched=False,
    )


def _generate_fully(model, context):
    return model.generate(context, count=GENERATED_TOKENS, max_tokens=1)


def _spelling(bench, raw):
    def asking(name):
        return lambda batch: getattr(bench.model("words"), name)(batch)

    texts, unspaced = raw[:12_000], [re.sub(r"[^a-z]", "", line.lower()) for line in raw[:6000]]
    for name, items, peer in (
        ("correct", texts, symspell()),
        ("segment", list(filter(None, unspaced)), peers.segmenter()),
    ):
        request = _posts(f"/v1/{name}", "texts")
        yield Feature(name, items, asking(name), "symspellpy", peer, "words", request, [name])
