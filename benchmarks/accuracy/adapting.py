"""Perplexity with and without adapting.

    python -m benchmarks.accuracy.adapting CORPORA LARGE.ngram web-documents.jsonl

CORPORA is a folder with wikitext-2.{train,valid,test}, swedish.{train,test} and wikipedia-en.test,
as text that may be compressed. The first figures count every token. Learning a new word spares the
cost of <unk>, so the others count only the words that the model knows, on both sides.
"""

import argparse
import itertools
import json
import tempfile
from pathlib import Path

import numpy as np

import ngramd
from benchmarks.accuracy.wikitext import character_model, read_articles, read_lines, word_model


def report(name, model, documents):
    def terms(**options):
        scores = [model.score(document, detail=True, **options).terms for document in documents]
        columns = zip(*((each.log10_probability, each.oov) for each in scores), strict=True)
        return map(np.concatenate, columns)

    (static, unknown), (adapted, _) = terms(), terms(adapt=True)
    logs = static, adapted, static[~unknown], adapted[~unknown]
    figures = " | ".join(f"{10 ** -each.mean():,.2f}" for each in logs)
    print(f"| {name} | {len(static):,} | {figures} |", flush=True)


def tuned(model, articles, path):
    lines = itertools.chain.from_iterable(articles)
    model.tune(lines, methods=["modified_kneser_ney"], output=path)
    ngramd.load(path).tune_adapting(articles, output=path, force=True)
    return ngramd.load(path)


def main():
    parser = argparse.ArgumentParser(description="Measure what adapting gains.")
    parser.add_argument("corpora", type=Path)
    parser.add_argument("large")
    parser.add_argument("web_documents", type=Path)
    arguments = parser.parse_args()

    def corpus(name):
        return next(arguments.corpora.glob(f"{name}.txt*"))

    print("| Model and text | Tokens | Static | Adapted | Known words: static | Adapted |")
    print("|---|--:|--:|--:|--:|--:|")
    train, articles = corpus("wikitext-2.train"), read_articles(corpus("wikitext-2.test"))
    words = word_model(train)
    report("WikiText-2", words, articles)
    with tempfile.TemporaryDirectory() as folder:
        model = tuned(words, read_articles(corpus("wikitext-2.valid")), Path(folder, "tuned.ngram"))
        report("WikiText-2, tuned on the valid part", model, articles)
    report("WikiText-2, characters", character_model(train), articles)
    swedish = ngramd.train(read_lines(corpus("swedish.train")), order=5)
    report("Swedish", swedish, [read_lines(corpus("swedish.test"))])
    large = ngramd.load(arguments.large)
    report("44 million words, Wikipedia", large, [read_lines(corpus("wikipedia-en.test"))])
    with arguments.web_documents.open(encoding="utf-8") as file:
        posts = [json.loads(line)["text"] for line in file]
    sentences = [large.tokenizer.sentences(post, prose=True) for post in posts]
    report("44 million words, e-mails and posts", large, sentences)


if __name__ == "__main__":
    main()
