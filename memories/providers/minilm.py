"""The local embedder: paraphrase-multilingual-MiniLM-L12-v2, in int8 on onnxruntime."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from django.conf import settings
from filelock import FileLock
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

NAME = "paraphrase-multilingual-MiniLM-L12-v2"
WIDTH = 384
FOLDER = "minilm-2"  # the number rises when the converted files change
START, END, UNKNOWN = 0, 2, 3
PASSAGE_TOKENS = 126  # the model was trained on 128, with the two markers
COMMON_SURPRISE = 4  # about that of a comma or "the"

Vectors = NDArray[np.float32]

# onnxruntime reads this as it is imported. Its own switch comes too late to stop the uploader.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


class ModelUnavailableError(RuntimeError):
    pass


class MiniLM:
    """Safe to share between threads; each call runs on the thread that made it."""

    name = NAME

    def __init__(self, folder: Path) -> None:
        import onnxruntime

        self._tokenizer = SentencePieceProcessor(model_file=str(folder / "tokenizer.model"))
        # Mapped, so that processes share the table and read only the words that they meet.
        self._words = np.asarray(np.load(folder / "words.npy", mmap_mode="r"))
        self._word_scales = np.load(folder / "word_scales.npy")
        self._positions = np.load(folder / "positions.npy")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # A higher level fuses Add and LayerNormalization into an operator that is far slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        self._session = onnxruntime.InferenceSession(
            folder / "encoder.onnx", options, providers=["CPUExecutionProvider"]
        )

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each text: the mean of its tokens' states, as the model defines."""
        return self._pooled(texts, by_rarity=False)

    def embed_memories(self, texts: Sequence[str]) -> Vectors:
        """Vectors for search, in which a rare token counts for more than a common one."""
        return self._pooled(texts, by_rarity=True)

    def embed_query(self, text: str) -> Vectors:
        vector: Vectors = self.embed_memories([text])[0]
        return vector

    def _pooled(self, texts: Sequence[str], *, by_rarity: bool) -> Vectors:
        # One passage a run: int8 scales span a run, so in a batch texts would shift one another.
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for tokens in self._passages(text):
                states = self._states(tokens)
                vector += self._rarity(tokens) @ states if by_rarity else states.sum(axis=0)
            vector /= np.linalg.norm(vector)
        return vectors

    def _rarity(self, tokens: NDArray[np.intp]) -> Vectors:
        """From each piece's log probability in the tokenizer's corpus; markers have none."""
        pieces = np.where(tokens > UNKNOWN, tokens - 1, 0).tolist()
        surprise = -np.array(self._tokenizer.get_score(pieces), np.float32)
        return np.maximum(surprise - COMMON_SURPRISE, 0.1)

    def _passages(self, text: str) -> Iterator[NDArray[np.intp]]:
        pieces = np.array(self._tokenizer.encode(text.encode(errors="replace")), np.intp)
        tokens = np.where(pieces == 0, UNKNOWN, pieces + 1)
        for passage in np.array_split(tokens, max(1, -(-len(tokens) // PASSAGE_TOKENS))):
            yield np.concatenate(([START], passage, [END]))

    def _states(self, tokens: NDArray[np.intp]) -> Vectors:
        words = self._words[tokens] * self._word_scales[tokens, None]
        inputs = words + self._positions[: len(tokens)]
        states: Vectors = self._session.run(None, {"inputs": inputs[None]})[0][0]
        return states


def prepare() -> None:
    """Download and convert the model, unless this machine has it already."""
    folder = _folder()
    if folder.exists():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            _convert(folder)


@cache
def local_embedder() -> MiniLM:
    prepare()
    return MiniLM(_folder())


def _folder() -> Path:
    return Path(settings.CACHE_DIR) / FOLDER


def _convert(folder: Path) -> None:
    unfinished = folder.with_suffix(".partial")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir()
    script = Path(__file__).with_name("minilm_conversion.py")
    environment = os.environ | {
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_XET_CACHE": str(unfinished / "chunks"),
    }
    try:
        subprocess.run([sys.executable, "-P", script, unfinished], env=environment, check=True)
        shutil.rmtree(unfinished / "chunks", ignore_errors=True)
        unfinished.rename(folder)
    except subprocess.CalledProcessError as error:
        raise ModelUnavailableError(
            f"Could not download {NAME} (471 MB, needed once) from Hugging Face. Check the "
            f"network, set HF_ENDPOINT to a mirror, or copy {folder} from another machine."
        ) from error
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
