"""Turn the published MiniLM weights into an int8 ONNX graph and a word table.

Run as a script, with the target folder as its argument, so that the gigabyte it needs goes back to
the system when it ends.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS, HEADS, WIDTH = 12, 12, 384
EPSILON = 1e-12
FUSED = "com.microsoft"
# Processors without VNNI add pairs of products in 16 bits, which a full ±127 would overflow.
WEIGHT_RANGE = 63

Weights = dict[str, NDArray[np.float32]]


class Encoder:
    """BERT's layers as ONNX nodes, from word vectors to one state per token."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def model(self) -> onnx.ModelProto:
        states = self.normalised("inputs", "embeddings.LayerNorm")
        for number in range(LAYERS):
            states = self.layer(states, f"encoder.layer.{number}")
        shape: list[str | int] = ["texts", "tokens", WIDTH]
        graph = helper.make_graph(
            self.nodes,
            "minilm",
            [helper.make_tensor_value_info("inputs", TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(states, TensorProto.FLOAT, shape)],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def layer(self, states: str, name: str) -> str:
        heads = [
            self.dense(states, f"{name}.attention.self.{part}")
            for part in ("query", "key", "value")
        ]
        attended = self.node("MultiHeadAttention", heads, domain=FUSED, num_heads=HEADS)
        states = self.residual(attended, states, f"{name}.attention.output")
        widened = self.dense(states, f"{name}.intermediate.dense")
        return self.residual(self.node("Gelu", [widened], domain=FUSED), states, f"{name}.output")

    def residual(self, update: str, states: str, name: str) -> str:
        added = self.node("Add", [self.dense(update, f"{name}.dense"), states])
        return self.normalised(added, f"{name}.LayerNorm")

    def normalised(self, states: str, name: str) -> str:
        return self.node("LayerNormalization", [states, *self.parameters(name)], epsilon=EPSILON)

    def dense(self, states: str, name: str) -> str:
        values, scales = quantise(self.weights[f"{name}.weight"], WEIGHT_RANGE)
        bias = self.constant(self.weights[f"{name}.bias"])
        inputs = [states, self.constant(values.T), self.constant(scales), "", bias]
        return self.node("DynamicQuantizeMatMul", inputs, domain=FUSED)

    def parameters(self, name: str) -> list[str]:
        return [self.constant(self.weights[f"{name}.{part}"]) for part in ("weight", "bias")]

    def constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def node(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output


def quantise(rows: NDArray[np.float32], limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(np.abs(rows).max(axis=1), EPSILON) / limit
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


def convert(folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as downloads:
        tokenizer, published = (
            hf_hub_download(REPOSITORY, name, local_dir=downloads)
            for name in ("sentencepiece.bpe.model", "model.safetensors")
        )
        Path(tokenizer).rename(folder / "tokenizer.model")
        weights = load_file(published)
    values, scales = quantise(weights["embeddings.word_embeddings.weight"], 127)
    np.save(folder / "words.npy", values)
    np.save(folder / "word_scales.npy", scales)
    positions = weights["embeddings.position_embeddings.weight"]
    token_type = weights["embeddings.token_type_embeddings.weight"][0]
    np.save(folder / "positions.npy", positions + token_type)
    onnx.save(Encoder(weights).model(), folder / "encoder.onnx")


if __name__ == "__main__":
    convert(Path(sys.argv[1]))
