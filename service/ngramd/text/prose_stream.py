"""Finding the sentences of running text that arrives piece by piece."""

from collections.abc import Iterable, Iterator

from ngramd.text.decoding import MAX_LINE_CHARACTERS, LongLine
from ngramd.text.prose import SentenceSplitter, unwrap


def sentence_batches(pieces: Iterable[str], splitter: SentenceSplitter) -> Iterator[list[str]]:
    pending: list[str] = []
    length = carried = 0
    for piece in pieces:
        pending.append(piece)
        length += len(piece)
        # Waiting until the text has doubled keeps the time linear when no sentence ends.
        if length > 2 * carried or length > MAX_LINE_CHARACTERS:
            text = "".join(pending)
            # The last boundary may yet move, as it depends on the word that follows it.
            spans = list(splitter.spans(text))
            yield [unwrap(text[start:end]) for start, end in spans[:-2]]
            pending = [text[spans[-2:][0][0] :] if spans else ""]
            length = carried = len(pending[0])
            if carried > MAX_LINE_CHARACTERS:
                raise LongLine
    yield splitter.split("".join(pending))
