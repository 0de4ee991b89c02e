"""Sentence-embedding models that a user names: from the Hugging Face hub, or from a folder."""

import json
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer, Truncation

from focused.errors import WrongCall
from focused.text.embeddings import Embedder, Vectors, tidy, unit
from focused.text.wordlists import frequency_bands

Encoder = Callable[[NDArray[np.int64]], Vectors]
"""From rows of token ids to a vector for each token."""

MAX_TOKENS = 128

_BATCH_SIZE = 32
_COMMON_WORDS = 300
_ONNX_FILES = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx")
_ASSORTED_TEXTS = """\
Home|Read more|The meeting was moved to Tuesday.|Prices rose again last year.|\
She walked along the river.|How to repair a door|A short history of the town|\
The team lost in the final.|Install the update and restart.|It rained all weekend.|\
Doctors tested a new treatment.|The court heard the case.|Serve warm, with bread.|\
An interview with the singer|Students sit their exams in June.|Thank you for writing."""


class TransformerEmbedder(Embedder):
    """A model in the layout of Sentence Transformers, run on the CPU."""

    def __init__(self, name: str, tokenizer: Path, encoder: Encoder, pools_first: bool) -> None:
        self.name = name
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self._encoder = encoder
        self._pools_first = pools_first
        self._known: dict[str, bool] = {}
        # Some models give any two texts a cosine of 0.7. Without the part that all texts share,
        # unrelated ones come near 0 in every model, and one threshold serves them all.
        self._centre = self._pooled(_ASSORTED_TEXTS.split("|")).mean(axis=0)

    def embed(self, texts: Sequence[str]) -> Vectors:
        rows = np.zeros((len(texts), len(self._centre)), np.float32)
        if places := [place for place, text in enumerate(texts) if tidy(text)]:
            rows[places] = self._pooled([texts[place] for place in places]) - self._centre
        return unit(rows)

    def knows(self, language: str) -> bool:
        """Whether the model's vocabulary has most of the language's common words in one piece."""
        if language not in self._known:
            listed = chain.from_iterable(words for _, words in frequency_bands(language))
            pieces = [len(self._ids(word, False)) for word in islice(listed, _COMMON_WORDS)]
            is_multilingual = self._tokenizer.get_vocab_size() > 100_000
            self._known[language] = is_multilingual or pieces.count(1) > 0.8 * _COMMON_WORDS
        return self._known[language]

    def _ids(self, text: str, add_special_tokens: bool = True) -> list[int]:
        return self._tokenizer.encode(
            tidy(text),
            add_special_tokens=add_special_tokens,
            padding=None,
            truncation=Truncation(MAX_TOKENS),
        ).ids

    def _pooled(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector for each text. Texts of one length share a batch, unpadded."""
        ids = list(map(self._ids, texts))
        by_length = defaultdict(list)
        for place, row in enumerate(ids):
            by_length[len(row)].append(place)
        vectors: dict[int, Vectors] = {}
        for places in by_length.values():
            for start in range(0, len(places), _BATCH_SIZE):
                batch = places[start : start + _BATCH_SIZE]
                tokens = self._encoder(np.array([ids[place] for place in batch], np.int64))
                pooled = tokens[:, 0] if self._pools_first else tokens.mean(axis=1)
                vectors.update(zip(batch, pooled, strict=True))
        return unit(np.array([vectors[place] for place in range(len(texts))], np.float32))


@cache
def load_model(name: str) -> Embedder:
    """Return the model in this folder or of this name on the hub, which is downloaded once."""
    try:
        files = _ModelFiles(name)
        pooling = files.settings("1_Pooling/config.json")
        pools_first = bool(pooling.get("pooling_mode_cls_token"))
        return TransformerEmbedder(name, files.tokenizer, _encoder(files), pools_first)
    except WrongCall:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        raise WrongCall(f"model {name!r} cannot be loaded: {_first_line(error)}") from error


class _ModelFiles:
    def __init__(self, name: str) -> None:
        self.name = name
        self._folder = Path(name)
        self._failure = ""
        if (tokenizer := self.find("tokenizer.json")) is None:
            if self._folder.is_dir():
                raise WrongCall(f"model {name!r}: the folder has no tokenizer.json")
            raise WrongCall(
                f"model {name!r} is no folder, and the Hugging Face hub gave no tokenizer.json "
                f"for it ({self._failure})"
            )
        self.tokenizer = tokenizer

    def find(self, file: str) -> Path | None:
        if self._folder.is_dir():
            return self._folder / file if (self._folder / file).is_file() else None
        from huggingface_hub import hf_hub_download

        for client in ("httpx", "httpx2"):  # which would log every request
            logging.getLogger(client).setLevel(logging.WARNING)
        try:
            return Path(hf_hub_download(self.name, file))
        except Exception as error:  # its HTTP client's errors come through as they are
            self._failure = _first_line(error)
            return None

    def settings(self, file: str) -> dict[str, object]:
        path = self.find(file)
        return dict(json.loads(path.read_bytes())) if path else {}


def _encoder(files: _ModelFiles) -> Encoder:
    has_runtime = find_spec("onnxruntime") is not None
    if has_runtime and (onnx := next(filter(None, map(files.find, _ONNX_FILES)), None)):
        return _onnx_encoder(onnx)
    config = files.settings("config.json")
    is_bert = config.get("model_type") == "bert" and config.get("hidden_act") == "gelu"
    if is_bert and (weights := files.find("model.safetensors")):
        return _Bert(weights, int(str(config["num_attention_heads"])))
    remedy = "" if has_runtime else ". ONNX needs an extra: pip install 'focused[models]'"
    raise WrongCall(
        f"model {files.name!r} has neither onnx/model.onnx nor a BERT in model.safetensors{remedy}"
    )


def _onnx_encoder(path: Path) -> Encoder:
    import onnxruntime

    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])

    def encode(ids: NDArray[np.int64]) -> Vectors:
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
        inputs = {each.name: given[each.name] for each in session.get_inputs()}
        tokens: Vectors = session.run(None, inputs)[0]
        return tokens

    return encode


class _Bert:
    """BERT's forward pass (Devlin et al., 2019), for models that come without an ONNX file."""

    def __init__(self, weights: Path, heads: int) -> None:
        self._weights: dict[str, Vectors] = {
            name.removeprefix("bert."): values.astype(np.float32, copy=False)
            for name, values in load_file(weights).items()
        }
        self._heads = heads
        self._layers = sum(name.endswith("self.query.weight") for name in self._weights)

    def __call__(self, ids: NDArray[np.int64]) -> Vectors:
        words, places, types = (
            self._weights[f"embeddings.{kind}_embeddings.weight"]
            for kind in ("word", "position", "token_type")
        )
        states = self._norm("embeddings", words[ids] + places[: ids.shape[1]] + types[0])
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            attended = self._attention(f"{layer}.attention.self", states)
            states = self._output(f"{layer}.attention.output", attended, states)
            inner = self._dense(f"{layer}.intermediate.dense", states)
            gelu = inner * (1 + np.tanh(0.7978846 * inner * (1 + 0.044715 * inner * inner))) / 2
            states = self._output(f"{layer}.output", gelu, states)
        return states

    def _attention(self, name: str, states: Vectors) -> Vectors:
        query, key, value = (
            self._dense(f"{name}.{part}", states)
            .reshape(*states.shape[:2], self._heads, -1)
            .swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Vectors = shares / shares.sum(axis=-1, keepdims=True) @ value
        return mixed.swapaxes(1, 2).reshape(states.shape)

    def _output(self, name: str, values: Vectors, residual: Vectors) -> Vectors:
        return self._norm(name, self._dense(f"{name}.dense", values) + residual)

    def _dense(self, name: str, values: Vectors) -> Vectors:
        rows = values.reshape(-1, values.shape[-1]) @ self._weights[f"{name}.weight"].T
        return (rows + self._weights[f"{name}.bias"]).reshape(*values.shape[:-1], -1)

    def _norm(self, name: str, values: Vectors) -> Vectors:
        centred = values - values.mean(axis=-1, keepdims=True)
        scaled: Vectors = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + 1e-12)
        weight, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return scaled * weight + bias


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0]
