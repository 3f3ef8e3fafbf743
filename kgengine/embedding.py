"""Sentence embeddings."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kgloaders.progress import progress_bar

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_CHUNK = 2048


def embed(texts: Sequence[str]) -> NDArray[np.float32]:
    """Unit vectors. Raises ImportError without the neural extra, and OSError without the model."""
    import sentence_transformers
    import transformers

    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    model = sentence_transformers.SentenceTransformer(MODEL)
    by_length = np.argsort([len(text) for text in texts], kind="stable")
    parts = []
    with progress_bar("Embedding", len(texts)) as report:
        for start in range(0, len(texts), _CHUNK):
            chunk = [texts[at] for at in by_length[start : start + _CHUNK]]
            parts.append(model.encode(chunk, batch_size=128, normalize_embeddings=True))
            report(start + len(chunk))
    return np.asarray(np.concatenate(parts)[by_length.argsort()], np.float32)
