"""Small random backoff models, and the binary files that KenLM's and Sphinx's own tools make."""

import random
import subprocess
from pathlib import Path

WORDS = ["owls", "möss", "a", "hunt", "eightchr", "a-word-of-over-sixteen-bytes", *"bcdefghijklmn"]
LAYOUTS = {
    "probing": ["probing"],
    "rest costs": ["-r", "LOWER ORDERS", "probing"],
    "trie": ["trie"],
    "quantised": ["-q", "5", "-b", "7", "trie"],
    "compressed": ["-a", "64", "trie"],
    "both": ["-q", "8", "-a", "3", "trie"],
}


def random_sentences(seed, count, words=WORDS):
    choose, weights = random.Random(seed), [1 / rank for rank in range(1, len(words) + 1)]
    return [choose.choices(words, weights, k=choose.randrange(9)) for _ in range(count)]


def random_arpa(order, pruned=False, words=WORDS, sentences=120):
    """Pruning is as SRILM's, which keeps each n-gram's context but may drop its suffix."""
    choose = random.Random(order)
    texts = [("<s>", *each, "</s>") for each in random_sentences(0, sentences, words)]
    sections, contexts = {}, set()
    for n in range(order, 0, -1):
        ngrams = sorted({text[at : at + n] for text in texts for at in range(len(text) - n + 1)})
        if n == 1:
            ngrams = [(word,) for word in ("<unk>", "<s>", "</s>", *words)]
        elif pruned:
            ngrams = [each for each in ngrams if each in contexts or choose.random() < 0.5]
        sections[n] = [
            f"{choose.uniform(-3, -0.1):.4f}\t{' '.join(ngram)}"
            + f"\t{choose.choice([0, choose.uniform(-1, 0)]):.4f}" * (ngram in contexts)
            for ngram in ngrams
        ]
        contexts = {ngram[:-1] for ngram in ngrams}
    lines = ["\\data\\", *(f"ngram {n}={len(sections[n])}" for n in sorted(sections))]
    for n in sorted(sections):
        lines += ["", f"\\{n}-grams:", *sections[n]]
    return "\n".join([*lines, "", "\\end\\", ""])


def build_binary(folder, arpa, layout="probing", *flags, program="build_binary"):
    source, binary = Path(folder, "source.arpa"), Path(folder, "model.bin")
    source.write_bytes(arpa if isinstance(arpa, bytes) else arpa.encode())
    options = [*flags, *LAYOUTS[layout]]
    if "-r" in options:
        lower = [Path(folder, f"{n}.arpa") for n in range(1, arpa.count("-grams:"))]
        for n, path in enumerate(lower, 1):
            path.write_text(random_arpa(n), "utf-8")
        options[options.index("-r") + 1] = " ".join(map(str, lower))
    binary.unlink(missing_ok=True)
    command = [program, "-S", "10M", *options, source, binary]
    subprocess.run(command, check=True, capture_output=True)
    return binary


def build_sphinx(folder, arpa):
    from pocketsphinx import NGramModel

    source, binary = Path(folder, "source.arpa"), Path(folder, "model.lm.bin")
    source.write_text(arpa, "utf-8")
    NGramModel.readfile(str(source)).write(str(binary), NGramModel.str_to_type("bin"))
    return binary
