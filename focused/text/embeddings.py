"""Embeddings: vectors that lie close together for texts that mean much the same."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import CompiledTokenizer, Tokenizer
from tokenizers.pre_tokenizers import Split

from focused.errors import FocusedError
from focused.text.wordlists import frequency_bands

Vectors = NDArray[np.float32]
"""One vector, or one in each row."""

MAX_CHARACTERS = 3000
"""How much of a text is embedded."""

_RELATED_WORDS = 50
_RELATED_WEIGHT = 1.0


class Embedder:
    """A model that turns texts into vectors. Threads may share one."""

    name: str
    revision: str | None = None
    """Its commit on the Hugging Face hub, if it comes from there."""
    least_likeness: float
    """The cosine with a topic at which a page is just relevant."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a row of length 1 for each text, or of zeros for an empty one."""
        raise NotImplementedError

    def embed_topic(self, text: str) -> Vectors:
        """Return the vector of a few words that whole pages will be compared with."""
        vector: Vectors = self.embed([text])[0]
        return vector

    def knows(self, language: str) -> bool:
        """Whether the vectors of texts in this language reflect their meaning."""
        raise NotImplementedError


class StaticEmbedder(Embedder):
    """WordLlama's table of token vectors. A text's vector is a weighted sum of its tokens'.

    The two files are read directly and at first use, since importing wordllama is slow.
    """

    name = "wordllama"
    least_likeness = 0.27

    def embed(self, texts: Sequence[str]) -> Vectors:
        tokenizer, table, scales = self._model
        rows = np.zeros((len(texts), table.shape[1]), np.float32)
        for row, text in zip(rows, texts, strict=True):
            if words := tidy(text):
                counts = Counter(tokenizer.encode(words, add_special_tokens=False).ids)
                tokens = np.fromiter(counts, np.intp)
                # The root keeps one repeated word from deciding the meaning.
                weights = np.sqrt(np.fromiter(counts.values(), np.float32)) * scales[tokens]
                row += weights @ table[tokens].astype(np.float32)
        return unit(rows)

    def embed_topic(self, text: str) -> Vectors:
        """Add the nearest words of the vocabulary, since a page seldom uses the user's own."""
        _, table, _ = self._model
        vocabulary = unit(table[self._whole_words].astype(np.float32))
        vector = super().embed_topic(text)
        likeness = vocabulary @ vector
        nearest = np.argsort(-likeness)[:_RELATED_WORDS]
        return unit(vector + _RELATED_WEIGHT * unit(likeness[nearest] @ vocabulary[nearest]))

    def knows(self, language: str) -> bool:
        return language == "en"

    @cached_property
    def _whole_words(self) -> list[int]:
        """The tokens that are English words, as opposed to pieces of words."""
        tokenizer, *_ = self._model
        listed = (word for _, words in frequency_bands("en") for word in words if len(word) > 2)
        return list(filter(None, (tokenizer.token_to_id("▁" + word) for word in listed)))

    @cached_property
    def _model(self) -> tuple[CompiledTokenizer, NDArray[np.int8], Vectors]:
        """Return the tokenizer, each token's vector in 8 bits, and the scale of each vector."""
        package = find_spec("wordllama")
        if package is None or package.origin is None:
            raise FocusedError("the embedding model is missing: install focused again with pip")
        folder = Path(package.origin).parent
        tokenizer = Tokenizer.from_file(folder / "tokenizers/l2_supercat_tokenizer_config.json")
        # No token spans two words, and word by word the tokenizer can use its cache.
        tokenizer.pre_tokenizer = Split("▁", "merged_with_next")
        table = load_file(folder / "weights/l2_supercat_256.safetensors")["embedding.weight"]
        # The file's 16-bit floats take twice the memory, and are slow to convert at every use.
        vectors = table.astype(np.float32)
        scales = np.maximum(vectors.max(axis=1), -vectors.min(axis=1)) / 127
        vectors /= scales[:, None]
        return tokenizer.compile(), np.rint(vectors, out=vectors).astype(np.int8), scales


@cache
def default_embedder() -> Embedder:
    """Return the model that comes with the install. A process holds one copy of it."""
    return StaticEmbedder()


def unit(vectors: Vectors) -> Vectors:
    """Return the vectors scaled to length 1. Zeros stay zeros."""
    lengths: Any = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    scaled: Vectors = vectors / np.maximum(lengths, np.float32(1e-12))
    return scaled


def tidy(text: str) -> str:
    """Return the part of a text that is embedded, on one line and without lone surrogates."""
    line = text[:MAX_CHARACTERS].replace("\n", " ")
    if "  " not in line and line.isprintable():
        return line.strip()
    return " ".join(line.split()).encode(errors="ignore").decode()
