"""Reading a KenLM binary: a header, the vocabulary's hashes, the n-grams, and perhaps the words."""

from collections.abc import Iterator

from ngramd.formats.backoff import ModelFile
from ngramd.formats.binary import BinaryReader, Logs
from ngramd.formats.kenlm.header import take_header
from ngramd.formats.kenlm.probing import Probing
from ngramd.formats.kenlm.trie import Trie
from ngramd.formats.kenlm.words import find_words, take_words


class KenlmReader(BinaryReader):
    def __init__(self, file: ModelFile) -> None:
        super().__init__(file)
        binary = self.binary
        header = take_header(binary)
        self.order = len(header.counts)
        self._ngrams = Trie(binary, header) if header.is_trie else Probing(binary, header, file)
        hashes = self._ngrams.word_hashes
        file.budget.check_vocabulary(2 * len(hashes))
        # In a DeepSpeech scorer, the decoder's own data follows in place of the words.
        self.set_words(take_words(binary, hashes) if header.has_words else find_words(file, hashes))

    def logs(self) -> Iterator[Logs]:
        return self._ngrams.logs()
