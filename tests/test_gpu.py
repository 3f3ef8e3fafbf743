"""The GPU paths. They download nothing, since machines with GPUs are often offline."""

import numpy as np
import pytest
import torch

import kgengine
from kgengine.scoring.injected import Injected
from kgengine.scoring.loading import load_final, load_model
from kgengine.scoring.methods import INJECTIONS, Method
from kgengine.training import parameters
from kgengine.training.loop import Run, start_accelerator
from kgengine.training.settings import Settings
from tiny_models import FAMILY_OF, pairs, random_evidence, reasons, tiny_model

pytestmark = pytest.mark.gpu
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


@needs_cuda
@pytest.mark.parametrize("lora", [0, 8])
@pytest.mark.parametrize("method", FAMILY_OF)
def test_a_scorer_learns_on_a_gpu_and_scores_there_as_on_the_cpu(tmp_path, method, lora):
    base, out = tiny_model(tmp_path, FAMILY_OF[method]), str(tmp_path / "out")
    settings = {"epochs": 12, "learning_rate": 5e-3, "lora": lora, "dropout": False, "patience": 99}
    card = kgengine.train(pairs(), out=out, model=base, method=method, **settings)
    assert card.settings["precision"] == "bf16"
    assert card.history[-1].training_loss < card.history[0].training_loss

    on_gpu = load_model(out, Method(method))
    in_fp32 = load_final(out, Method(method), torch.float32)
    assert (on_gpu.device.type, on_gpu.network.dtype) == ("cuda", torch.bfloat16)
    found, exact = (np.array(each.score(pairs())) for each in (on_gpu, in_fp32))
    expected = np.array(in_fp32.cpu().score(pairs()))
    assert exact == pytest.approx(expected, abs=2e-3)
    assert np.corrcoef(np.diff(found).ravel(), np.diff(expected).ravel())[0, 1] > 0.99


@needs_cuda
@pytest.mark.parametrize("family", ["t5", "gpt2"])
def test_a_writer_learns_and_writes_on_a_gpu(tmp_path, family):
    base, out = tiny_model(tmp_path, family), str(tmp_path / "out")
    kgengine.train(reasons(), out=out, model=base, epochs=40, learning_rate=1e-2, dropout=False)
    writer = load_model(out, Method("writer"))
    assert writer.device.type == "cuda"
    assert all("is not food" in text for text in writer.write(reasons()))


@needs_cuda
@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("kind", INJECTIONS)
def test_a_module_learns_on_a_gpu_and_weighs_there_as_on_the_cpu(tmp_path, kind, frozen):
    model = Injected.load(tiny_model(tmp_path, "bert"), [kind], torch.float32)
    examples = [
        model.example(question, random_evidence([3 * (at == question.label) for at in (0, 1)], 0))
        for question in pairs(64)
    ]
    settings = Settings(epochs=6, frozen=frozen, patience=99)
    run = Run(model, parameters.rates(model, settings, 5e-3), settings, start_accelerator())
    if frozen:
        model.freeze(examples)
    assert run.fit(examples, examples, tmp_path / "checkpoint", "").best.held_out.accuracy == 1
    model.cache = None
    on_gpu, on_cpu = (model.to(device).weigh(examples[:4]) for device in ("cuda", "cpu"))
    for found, expected in zip(on_gpu, on_cpu, strict=True):
        assert found.with_graph == pytest.approx(expected.with_graph, rel=0.05, abs=0.05)


def test_faiss_searches_on_a_gpu(tmp_path):
    if not pytest.importorskip("faiss").get_num_gpus():
        pytest.skip("no GPU, or FAISS was built without support for one")
    from vectors import clustered_index, recall

    index, vectors = clustered_index(tmp_path)
    assert index.on_gpu
    assert recall(index, vectors) > 0.95
