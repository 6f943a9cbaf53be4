"""The backoff formula over dictionaries, as an oracle that shares no code with ngramd."""

import re


class BackoffModel:
    def __init__(self, text):
        self.logs, self.backoffs, self.order = {("<unk>",): -100.0}, {}, 0
        for line in re.split(r"(?m)^\\data\\$", text)[1].split("\n"):
            if section := re.match(r"\\(\d+)-grams:", line):
                self.order = int(section[1])
            elif self.order and not line.startswith("\\") and line.strip():
                log, *fields = re.split("[ \t]+", line.replace("<UNK>", "<unk>").strip(" \t"))
                ngram = tuple(fields[: self.order])
                self.logs[ngram] = float(log)
                self.backoffs[ngram] = sum(map(float, fields[self.order :]))

    def log10(self, ngram):
        if ngram in self.logs:
            return self.logs[ngram]
        return self.backoffs.get(ngram[:-1], 0.0) + self.log10(ngram[1:])

    def score(self, words):
        start, end = ([marker] * ((marker,) in self.logs) for marker in ("<s>", "</s>"))
        tokens = (*start, *(word if (word,) in self.logs else "<unk>" for word in words), *end)
        return sum(
            self.log10(tokens[max(last + 1 - self.order, 0) : last + 1])
            for last in range(len(start), len(tokens))
        )
