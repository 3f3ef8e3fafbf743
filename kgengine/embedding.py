"""Sentence embeddings: a sentence-transformers model on ONNX Runtime, which needs no torch."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from kgengine.errors import KgengineError, needs_extra
from kgengine.threads import in_parallel
from kgloaders.progress import progress_bar

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DIMENSIONS = 384

type Vectors = NDArray[np.float32]

# A commit, so that stored vectors and new ones agree, and a cached copy needs no request.
_EXPORT = ("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")
_MAX_TOKENS = 256
_BATCH_TOKENS = 512
_CHUNK = 8192
_MOST_KEPT = 100_000
_kept: dict[str, NDArray[np.float16] | None] = {}


class _Encoder:
    def __init__(self, quantised: bool) -> None:
        with needs_extra("match"):
            import onnxruntime
            import tokenizers

        self._tokenizer = tokenizers.Tokenizer.from_file(_download("tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        # Each batch has one thread. That beats sharing a small batch among all of them.
        options.intra_op_num_threads = 1
        weights = _download("onnx/model_quantized.onnx" if quantised else "onnx/model.onnx")
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])

    def encode(self, texts: Sequence[str]) -> Vectors:
        tokens = [each.ids for each in self._tokenizer.encode_batch_fast(list(texts))]
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)

        def encode_batch(rows: NDArray[np.intp]) -> None:
            ids = np.array([tokens[row] for row in rows])
            inputs = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors[rows] = self._session.run(None, inputs | {"input_ids": ids})[0].mean(axis=1)

        in_parallel(encode_batch, list(_batches(np.array(list(map(len, tokens))))))
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _batches(lengths: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    """The texts of a batch have one length, so nothing is padded."""
    for length in np.unique(lengths):
        rows, size = np.flatnonzero(lengths == length), max(1, _BATCH_TOKENS // length)
        yield from np.split(rows, range(size, len(rows), size))


def _download(file: str) -> str:
    with needs_extra("match"):
        from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(_EXPORT[0], file, revision=_EXPORT[1])
    except OSError as error:
        raise KgengineError(
            f"Cannot download {file} of the model {_EXPORT[0]} from the Hugging Face hub. "
            "Connect to it once, or point HF_HOME at a cache that has the model."
        ) from error


_encoder = cache(_Encoder)


def embed(texts: Sequence[str], *, quantised: bool = False) -> Vectors:
    """Unit vectors. `quantised` is faster, but then a vector varies slightly with its batch."""
    vectors = np.empty((len(texts), DIMENSIONS), np.float32)
    with progress_bar("Embedding", len(texts), shown=len(texts) > _CHUNK) as report:
        for start in range(0, len(texts), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            vectors[chunk] = _encoder(quantised).encode(texts[chunk])
            report(start + _CHUNK)
    return vectors


def by_text(texts: Iterable[str]) -> dict[str, Vectors]:
    """A text that recurs is embedded once."""
    distinct = list(dict.fromkeys(texts))
    return dict(zip(distinct, embed(distinct), strict=True))


def recall(texts: Sequence[str]) -> NDArray[np.float16]:
    """The same few thousand labels come up in question after question, so they are kept."""
    found = {text: _kept.get(text) for text in texts}
    new = [text for text, vector in found.items() if vector is None]
    found.update(zip(new, embed(new).astype(np.float16), strict=True))
    if len(_kept) > _MOST_KEPT:
        _kept.clear()
    _kept.update((text, found[text]) for text in new[:_MOST_KEPT])
    return np.array([found[text] for text in texts], np.float16).reshape(-1, DIMENSIONS)


def similarities(text: str, others: Sequence[str]) -> Vectors:
    """The cosine of a text with each of some others."""
    vectors = embed([text, *others])
    return np.asarray(vectors[1:] @ vectors[0])
