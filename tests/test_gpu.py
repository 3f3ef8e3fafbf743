"""The GPU paths. They download nothing, since machines with GPUs are often offline."""

import numpy as np
import pytest
import tokenizers
import torch
import transformers

from kgengine.answering.reader import LETTERS, Reader
from kgengine.question import Question

pytestmark = pytest.mark.gpu


def test_the_reader_gives_on_a_gpu_what_it_gives_on_the_cpu(tmp_path, monkeypatch):
    if not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    words = ["<pad>", "<unk>", *LETTERS, "fruit", "apple", "car", "stone"]
    backend = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({w: at for at, w in enumerate(words)}, "<unk>")
    )
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, pad_token="<pad>"
    ).save_pretrained(tmp_path)
    torch.manual_seed(0)
    config = transformers.T5Config(
        vocab_size=len(words), d_model=64, d_ff=128, num_layers=2, decoder_start_token_id=0
    )
    transformers.T5ForConditionalGeneration(config).save_pretrained(tmp_path)

    questions = [
        Question("Which is a fruit?", ["apple", "car", "stone"]),
        Question("fruit", ["car", "apple"]),
    ]
    on_gpu = Reader(str(tmp_path))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    found, expected = (
        np.concatenate(r.log_probabilities(questions)) for r in (on_gpu, Reader(str(tmp_path)))
    )
    assert on_gpu._network.device.type == "cuda"
    assert np.ptp(expected[:3]) > 0.2
    assert found == pytest.approx(expected, abs=0.05)


def test_faiss_searches_on_a_gpu(tmp_path):
    if not pytest.importorskip("faiss").get_num_gpus():
        pytest.skip("no GPU, or FAISS was built without support for one")
    from vectors import clustered_index, recall

    index, vectors = clustered_index(tmp_path)
    assert index.on_gpu
    assert recall(index, vectors) > 0.95
