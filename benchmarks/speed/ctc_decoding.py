"""pyctcdecode over `ngramd.kenlm` and over `kenlm`: its transcripts and its time.

    python -m benchmarks.speed.ctc_decoding MODEL TEXT

MODEL is a lower-case model that both can open: ARPA or a KenLM binary. TEXT has held-out
sentences, one a line, from which an acoustic model's noisy output is made up. pyctcdecode pins an
old NumPy, so install it with `pip install --no-deps pyctcdecode pygtrie`.
"""

import argparse
import re
import string
import time
from itertools import islice
from pathlib import Path
from unittest import mock

import kenlm
import numpy as np
import pyctcdecode

from ngramd import kenlm as ours

LABELS = ["", " ", "'", *string.ascii_lowercase]

_MISHEARD_SHARE = 0.12
_ROUNDS = 3


def made_up_logits(sentence: str, random: np.random.Generator) -> np.ndarray:
    """A frame for each letter and a blank one after it. Some letters have a likely rival."""
    heard = [label for letter in sentence for label in (LABELS.index(letter), 0)]
    logits = random.normal(0, 1.3, (len(heard), len(LABELS)))
    logits[np.arange(len(heard)), heard] += 10
    misheard = np.flatnonzero(random.random(len(heard)) < _MISHEARD_SHARE)
    logits[misheard, random.integers(len(LABELS), size=len(misheard))] += 9.5
    return logits


def decode(module, model, unigrams, utterances) -> tuple[list[str], float]:
    """The transcripts and the seconds that they took, with `module` in the place of `kenlm`."""
    with mock.patch("pyctcdecode.language_model.kenlm", module):
        decoder = pyctcdecode.BeamSearchDecoderCTC(
            pyctcdecode.Alphabet.build_alphabet(LABELS), pyctcdecode.LanguageModel(model, unigrams)
        )
        started = time.process_time()
        transcripts = [decoder.decode(logits) for logits in utterances]
        seconds = time.process_time() - started
    decoder.cleanup()
    return transcripts, seconds


def call_times(module, model, sentences: list[str]) -> tuple[float, float]:
    """Microseconds for `score` of a sentence, and for `BaseScore` of a word."""
    words = " ".join(sentences).split()
    state, following = module.State(), module.State()
    started = time.process_time()
    for sentence in sentences:
        model.score(sentence)
    between = time.process_time()
    for word in words:
        model.BaseScore(state, word, following)
        state, following = following, state
    ended = time.process_time()
    return 1e6 * (between - started) / len(sentences), 1e6 * (ended - between) / len(words)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time pyctcdecode over ngramd and over KenLM.")
    parser.add_argument("model")
    parser.add_argument("text", type=Path)
    parser.add_argument("--utterances", type=int, default=100)
    arguments = parser.parse_args()
    with arguments.text.open(encoding="utf-8") as file:
        sentences = [" ".join(re.findall("[a-z']+", line.lower())) for line in islice(file, 10_000)]
    random = np.random.default_rng(0)
    spoken = [sentence for sentence in sentences if sentence][: arguments.utterances]
    utterances = [made_up_logits(sentence, random) for sentence in spoken]
    models = {module: module.Model(arguments.model) for module in (kenlm, ours)}
    unigrams = {word for sentence in sentences for word in sentence.split()}

    transcripts, seconds = {}, dict.fromkeys(models, np.inf)
    for _ in range(_ROUNDS):
        for module, model in models.items():
            transcripts[module], taken = decode(module, model, unigrams, utterances)
            seconds[module] = min(seconds[module], taken)
    print(f"{'':14}{'decoding, s':>12}{'score, µs':>12}{'BaseScore, µs':>15}")
    for module, model in models.items():
        sentence, word = call_times(module, model, sentences)
        print(f"{module.__name__:14}{seconds[module]:12.2f}{sentence:12.2f}{word:15.2f}")
    same = sum(map(str.__eq__, transcripts[kenlm], transcripts[ours]))
    print(f"{seconds[ours] / seconds[kenlm]:.2f} times the time")
    print(f"{same} of {len(spoken)} transcripts are the same")


if __name__ == "__main__":
    main()
