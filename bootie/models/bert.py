"""Turning the weights of a BERT, RoBERTa or DistilBERT into an 8-bit graph for onnxruntime."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

# The last layers serve the model's own task of filling blanks, and say less of what a word means.
DEPTH = 5 / 6
# On processors without VNNI, products of larger weights would overflow.
LARGEST_WEIGHT = 63
#: For each kind of model, the number of its first position.
FIRST_POSITIONS = {"bert": 0, "distilbert": 0, "roberta": 2, "xlm-roberta": 2, "camembert": 2}
CLASSIFIER = [f"classifier.{a}.{b}" for a in ("dense", "out_proj") for b in ("weight", "bias")]
_BERT_NAMES = {
    r"^\w*berta?\.": "",
    "transformer.layer": "encoder.layer",
    "attention.q_lin": "attention.self.query",
    "attention.k_lin": "attention.self.key",
    "attention.v_lin": "attention.self.value",
    "attention.out_lin": "attention.output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
    "gamma$": "weight",
    "beta$": "bias",
}


class Weights:
    """A model's file of weights, under BERT's names for them."""

    def __init__(self, path: Path) -> None:
        self._file = safe_open(path, "np")
        self._keys = {}
        for key in self._file.keys():  # noqa: SIM118
            name = key
            for theirs, ours in _BERT_NAMES.items():
                name = re.sub(theirs, ours, name)
            self._keys[name] = key

    def __contains__(self, name: str) -> bool:
        return name in self._keys

    def __getitem__(self, name: str) -> np.ndarray:
        return self._file.get_tensor(self._keys[name]).astype(np.float32, copy=False)


class Bert:
    """The graph takes embedded pieces, so that the table of embeddings is held only once."""

    def __init__(self, config_file: Path, weights_file: Path, classifies: bool) -> None:
        config = json.loads(config_file.read_text(encoding="utf-8"))
        if (kind := config.get("model_type")) not in FIRST_POSITIONS:
            raise ValueError(f"it is of the kind {kind}, not {' or '.join(FIRST_POSITIONS)}")
        if config.get("hidden_act", "gelu") != "gelu":
            raise ValueError(f"its activation is {config['hidden_act']}, not gelu")
        self._weights = weights = Weights(weights_file)
        self._heads = config.get("num_attention_heads") or config["n_heads"]
        depth = 1 if classifies else DEPTH
        self._layers = round(depth * (config.get("num_hidden_layers") or config["n_layers"]))
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self.pieces = weights["embeddings.word_embeddings.weight"].astype(np.float16)
        self.positions = weights["embeddings.position_embeddings.weight"][FIRST_POSITIONS[kind] :]
        if (types := "embeddings.token_type_embeddings.weight") in weights:
            self.positions = self.positions + weights[types][0]
        self.classifier = {name: weights[name] for name in CLASSIFIER if classifies}

    def graph(self) -> bytes:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        states = self._normalised("embedded", "embeddings.LayerNorm")
        for number in range(self._layers):
            states = self._layer(states, f"encoder.layer.{number}")
        shape: list[int | str] = [1, "pieces", self.pieces.shape[1]]
        ends = (
            helper.make_tensor_value_info(n, TensorProto.FLOAT, shape) for n in ("embedded", states)
        )
        graph = helper.make_graph(self._nodes, "bert", [next(ends)], [next(ends)], self._constants)
        del self._nodes, self._constants
        operators = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=10).SerializeToString()

    def _layer(self, states: str, name: str) -> str:
        parts = [
            self._linear(states, f"{name}.attention.self.{p}") for p in ("query", "key", "value")
        ]
        gathered = self._node("MultiHeadAttention", parts, "com.microsoft", num_heads=self._heads)
        gathered = self._linear(gathered, f"{name}.attention.output.dense")
        states = self._node("Add", [states, gathered])
        states = self._normalised(states, f"{name}.attention.output.LayerNorm")
        hidden = self._node("Gelu", [self._linear(states, f"{name}.intermediate.dense")])
        states = self._node("Add", [states, self._linear(hidden, f"{name}.output.dense")])
        return self._normalised(states, f"{name}.output.LayerNorm")

    def _linear(self, values: str, name: str) -> str:
        matrix = self._weights[f"{name}.weight"]
        scales = np.abs(matrix).max(axis=1).clip(1e-8) / LARGEST_WEIGHT
        rounded = np.rint(matrix / scales[:, None]).astype(np.int8).T
        constants = rounded, scales, np.zeros(len(scales), np.int8), self._weights[f"{name}.bias"]
        inputs = [values, *map(self._constant, constants)]
        return self._node("DynamicQuantizeMatMul", inputs, "com.microsoft")

    def _normalised(self, values: str, name: str) -> str:
        constants = (self._constant(self._weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self._node("LayerNormalization", [values, *constants], epsilon=self._epsilon)

    def _constant(self, values: np.ndarray) -> str:
        self._constants.append(numpy_helper.from_array(values, f"c{len(self._constants)}"))
        return self._constants[-1].name

    def _node(self, operator: str, inputs: list[str], domain: str = "", **options: Any) -> str:
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **options))
        return output
