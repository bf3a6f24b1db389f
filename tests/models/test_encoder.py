import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer

from bootie.learn.similarity import unit
from bootie.models.defaults import ENGLISH
from bootie.models.encoder import load_encoder
from bootie.models.hub import fetch
from bootie.models.states import packed, unpacked

SIZE = 32


def test_the_graph_does_a_transformers_arithmetic(tmp_path):
    chance, weights = np.random.default_rng(0), {}

    def weight(name, *shape):
        weights[f"bert.{name}"] = chance.normal(size=shape).astype(np.float32) * 0.3
        return weights[f"bert.{name}"]

    def linear(x, name):
        return x @ weight(f"{name}.weight", SIZE, SIZE).T + weight(f"{name}.bias", SIZE)

    def normalised(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * weight(f"{name}.LayerNorm.gamma", SIZE) + weight(f"{name}.LayerNorm.beta", SIZE)

    tokenizer, layer = fetch(ENGLISH, "tokenizer.json"), "encoder.layer.0"
    ids = Tokenizer.from_file(tokenizer).compile().encode("the old boat").ids
    x = weight("embeddings.word_embeddings.weight", 29000, SIZE)[ids]
    x = normalised(x + weight("embeddings.position_embeddings.weight", 9, SIZE)[:5], "embeddings")
    q, k, v = (linear(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value"))
    gathered = linear(softmax(q @ k.T / SIZE**0.5, axis=1) @ v, f"{layer}.attention.output.dense")
    x = normalised(x + gathered, f"{layer}.attention.output")
    hidden = linear(x, f"{layer}.intermediate.dense")
    hidden *= (1 + erf(hidden / 2**0.5)) / 2
    wanted = normalised(x + linear(hidden, f"{layer}.output.dense"), f"{layer}.output")
    save_file(weights, tmp_path / "model.safetensors")
    config = {"model_type": "bert", "num_attention_heads": 1, "num_hidden_layers": 1}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "tokenizer.json").write_bytes(tokenizer.read_bytes())

    encoder = load_encoder(str(tmp_path))

    assert np.allclose(encoder.word_states([" the", " old", " boat"]), wanted[1:-1], atol=0.03)
    assert len(encoder.word_states([" antidisestablishment", "\ufffd"] * 10)) == 20


def test_a_word_is_read_in_its_context():
    def state(sentence):
        words = [f" {word}" for word in sentence.split()]
        return unit(load_encoder(ENGLISH).word_states(words)[words.index(" bank")])

    loan = state("She asked the bank for a loan")

    assert loan @ state("The bank raised its rates") > loan @ state("He fished from the river bank")


def test_packing_keeps_the_angles_between_states():
    states = np.random.default_rng(0).normal(size=(20, 768)) + 9 * (np.arange(768) == 5)

    kept = unit(unpacked(np.frombuffer(packed(states), np.uint8).reshape(20, -1)))

    assert np.allclose(kept @ kept.T, unit(states) @ unit(states).T, atol=0.02)


def test_a_mirror_need_not_say_why_it_lacks_a_file(tmp_path):
    class Mirror(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": tmp_path}
        script = "from bootie.models.hub import first_of; print(first_of('a/b', ['x', 'y']))"
        printed = subprocess.check_output([sys.executable, "-c", script], env=settings, text=True)
        server.shutdown()

    assert printed == "y\n"
