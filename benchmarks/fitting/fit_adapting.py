"""Fit the default settings for adapting, and print them for query/adapting/settings.py.

    python -m benchmarks.fitting.fit_adapting wikitext-2.train.txt wikitext-2.valid.txt

Most of the evidence is the valid part's articles under a model of words. So that the defaults suit
other models and short texts too, some of its paragraphs are also read alone, and under a model of
characters. Each run starts from the present defaults.
"""

import argparse
import itertools

from benchmarks.accuracy.wikitext import character_model, read_articles, word_model
from ngramd.tuning.adapting import fit_settings, read_sample


def samples_of(words, characters, articles):
    paragraphs = list(itertools.chain.from_iterable(articles))
    return {
        "words, articles": read_sample(words.scorer, articles),
        "words, paragraphs": read_sample(words.scorer, paragraphs[::10]),
        "characters, articles": read_sample(characters.scorer, articles[:2]),
        "characters, paragraphs": read_sample(characters.scorer, paragraphs[::20]),
    }


def main():
    parser = argparse.ArgumentParser(description="Fit the default settings for adapting.")
    parser.add_argument("train")
    parser.add_argument("valid")
    arguments = parser.parse_args()
    models = word_model(arguments.train), character_model(arguments.train)
    samples = samples_of(*models, read_articles(arguments.valid))
    settings = fit_settings(list(samples.values()))
    for name, numbers in settings.items():
        print(f'    "{name}": {numbers},')
    for name, sample in samples.items():
        print(f"{name}: perplexity {sample.perplexity(settings):.3f}")


if __name__ == "__main__":
    main()
