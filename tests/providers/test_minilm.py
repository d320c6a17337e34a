import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from memories.providers.minilm import FOLDER, ModelUnavailableError, local_embedder, prepare

# From the published float32 weights and tokenizer, with mean pooling.
REFERENCE = json.loads(Path(__file__).with_name("minilm_reference.json").read_text("utf-8"))


def test_vectors_agree_with_the_published_model():
    vectors = local_embedder().embed(list(REFERENCE))
    assert (vectors * list(REFERENCE.values())).sum(axis=1).min() > 0.99


@pytest.mark.parametrize("text", ["", " ", "\0", "\ud83d", "猫" * 700])
def test_any_text_gives_a_unit_vector(text):
    vector = local_embedder().embed_query(text)
    assert (vector.dtype, vector.shape) == (np.float32, (384,))
    assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)


def test_no_texts_give_no_vectors():
    assert local_embedder().embed([]).shape == (0, 384)


def test_a_vector_depends_on_neither_its_batch_nor_its_thread():
    texts = [f"Shelf {number} holds {'very ' * number}old maps" for number in range(12)]
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(local_embedder().embed_query, texts))
    assert np.array_equal(alone, local_embedder().embed_memories(texts))


def test_a_long_text_is_read_to_its_end():
    opening = "The committee reviewed the quarterly figures. " * 60
    plain, with_ending, bees = local_embedder().embed(
        [opening, opening + "I keep bees and sell their honey. " * 12, "beekeeping"]
    )
    assert with_ending @ bees > plain @ bees + 0.05


def test_a_prepared_model_needs_no_network(monkeypatch):
    prepare()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    local_embedder.cache_clear()
    assert local_embedder().embed(["hello"]).shape == (1, 384)


def test_the_runtime_keeps_no_telemetry(settings, tmp_path):
    prepare()
    embed = (
        "import pathlib, sys; from memories.providers.minilm import MiniLM; "
        "MiniLM(pathlib.Path(sys.argv[1])).embed(['hello'])"
    )
    bare = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", embed, settings.CACHE_DIR / FOLDER], env=bare, check=True)
    assert not list(tmp_path.iterdir())  # its device id and its queue of events would be here


def test_a_failed_download_names_the_way_out_and_leaves_no_model(settings, tmp_path, monkeypatch):
    settings.CACHE_DIR = tmp_path
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    with pytest.raises(ModelUnavailableError, match="HF_ENDPOINT"):
        prepare()
    assert not [path for path in tmp_path.glob("minilm*") if path.is_dir()]
