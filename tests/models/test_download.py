"""First runs, as real processes against a hub on loopback."""

import json
import os
import subprocess
import sys
import threading
import time

import gguf
import numpy as np
import pytest

from tests.models.servers import Hub, dead_address, serving

WIDTH, HEADS, VOCABULARY = 64, 2, 96
FETCH = """
import sys
from ropeteam.models import download
from ropeteam.values.errors import ModelError
for repo, _, name in (each.partition(":") for each in sys.argv[1:]):
    try:
        print(download.gguf_file(repo, name) if name else download.repo_file(repo))
    except ModelError as error:
        print(error)
"""
DIE_WHILE_CONVERTING = """
import gguf, os
gguf.quantize = lambda *_: os._exit(9)
"""
FULL_DISK = """
import shutil
usage = shutil.disk_usage(".")
shutil.disk_usage = lambda folder: usage._replace(free=0) if "{folder}" in str(folder) else usage
"""
WRITES_FAIL = """
import errno, os
def fail(_):
    raise OSError(errno.ENOSPC, "No space left on device")
os.fsync = fail
"""


def tiny_weights():
    shapes = {"embed_tokens": (VOCABULARY, WIDTH), "norm": (WIDTH,), "layers.0.input_layernorm": (WIDTH,)}
    shapes |= {f"layers.0.self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qkvo"}
    random = np.random.default_rng(0)
    return {f"model.{name}.weight": random.normal(size=shape).astype("<f4") for name, shape in shapes.items()}


def tiny_repo(**config):
    header, data = {}, b""
    for name, values in tiny_weights().items():
        raw = (values.view("<u4") >> 16).astype("<u2").tobytes()
        header[name] = {"dtype": "BF16", "shape": values.shape, "data_offsets": [len(data), len(data + raw)]}
        data += raw
    described = json.dumps(header).encode()
    sizes = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "vocab_size": VOCABULARY, "rms_norm_eps": 1e-5}
    counts = {"num_hidden_layers": 1, "num_attention_heads": HEADS, "max_position_embeddings": 128}
    pieces = {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": [["a", "b"]]}
    files = {
        "config.json": {"model_type": "llama"} | sizes | counts | config,
        "tokenizer.json": {"model": pieces, "pre_tokenizer": {"type": "ByteLevel"}},
        "tokenizer_config.json": {"chat_template": "{{ messages }}"},
    }
    weights = len(described).to_bytes(8, "little") + described + data
    return {name: json.dumps(each).encode() for name, each in files.items()} | {"model.safetensors": weights}


@pytest.fixture
def hub(tmp_path):
    hub = Hub()
    hub.repos["acme/tiny"] = tiny_repo()
    with serving(hub) as url:

        def start(*names, first="", endpoint=url):
            env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
            env |= {
                "HF_ENDPOINT": endpoint,
                "HF_HOME": f"{tmp_path}/hf",
                "ROPETEAM_CACHE": f"{tmp_path}/ours",
            }
            command = [sys.executable, "-c", first + FETCH, *names]
            return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True)

        hub.start = start
        hub.fetch = lambda *names, **options: start(*names, **options).communicate(timeout=90)[0].splitlines()
        yield hub


def assert_converted(path):
    tensors = {tensor.name: tensor for tensor in gguf.GGUFReader(path).tensors}
    kinds = [
        tensors[f"{name}.weight"].tensor_type.name for name in ("token_embd", "blk.0.attn_q", "output_norm")
    ]
    assert kinds == ["Q8_0", "Q4_0", "F32"]
    half = WIDTH // HEADS // 2
    paired = [
        head * 2 * half + side * half + row for head in range(HEADS) for row in range(half) for side in (0, 1)
    ]
    for name, order in ("q", paired), ("k", paired), ("v", slice(None)):
        stored = tensors[f"blk.0.attn_{name}.weight"]
        source = tiny_weights()[f"model.layers.0.self_attn.{name}_proj.weight"]
        assert np.abs(gguf.dequantize(stored.data, stored.tensor_type) - source[order]).mean() < 0.1


def test_two_first_runs_share_one_download_and_later_runs_need_no_network(hub):
    first, second = (run.communicate(timeout=90)[0].strip() for run in [hub.start("acme/tiny") for _ in "12"])
    assert first == second
    assert_converted(first)
    assert hub.downloads.count("model.safetensors") == 1
    with dead_address() as nowhere:
        assert hub.fetch("acme/tiny", endpoint=nowhere) == [first]


def test_killed_runs_leave_nothing_broken(hub, tmp_path):
    hub.stall = "model.safetensors", threading.Event()
    with hub.start("acme/tiny") as run:
        while "model.safetensors" not in hub.downloads and run.poll() is None:
            time.sleep(0.02)
        run.kill()
    hub.stall[1].set()
    hub.stall = None
    assert list(tmp_path.rglob("*.incomplete"))
    assert hub.fetch("acme/tiny", first=DIE_WHILE_CONVERTING) == []
    assert list(tmp_path.rglob("*.partial"))
    assert not list(tmp_path.rglob("*.gguf"))
    assert_converted(*hub.fetch("acme/tiny"))
    assert not [*tmp_path.rglob("*.incomplete"), *tmp_path.rglob("*.partial")]


@pytest.mark.parametrize(
    ("trouble", "variable"),
    [(FULL_DISK.format(folder="/hf/"), "HF_HOME"), (WRITES_FAIL, "ROPETEAM_CACHE")],
    ids=["before downloading", "while converting"],
)
def test_a_full_disk(hub, tmp_path, trouble, variable):
    (message,) = hub.fetch("acme/tiny", first=trouble)
    assert f"Free some space, or set {variable}" in message
    assert not [*tmp_path.rglob("*.gguf"), *tmp_path.rglob("*.partial")]


def test_offline(hub):
    with dead_address() as nowhere:
        started = time.monotonic()
        messages = hub.fetch("acme/tiny", "acme/tiny:one.gguf", endpoint=nowhere)
    assert [f"{nowhere} can't be reached" in each for each in messages] == [True, True]
    assert time.monotonic() - started < 20


def test_hub_ggufs_are_chosen_and_remembered(hub):
    split = ["big/m-00001-of-00002.gguf", "big/m-00002-of-00002.gguf"]
    names = {"one": ["m.gguf", "mmproj-m.gguf"], "many": ["m-Q8_0.gguf", "m-Q4_K_M.gguf"], "split": split}
    hub.repos |= {f"acme/{repo}": {name: b"GGUF" + name.encode() for name in names[repo]} for repo in names}
    wanted = ["acme/one", "acme/many", "acme/many:m-Q8_0.gguf", "acme/split"]
    files = hub.fetch(*wanted)
    assert hub.downloads == ["m.gguf", "m-Q4_K_M.gguf", "m-Q8_0.gguf", *split]
    assert files[-1].endswith(split[0])
    with dead_address() as nowhere:
        assert hub.fetch(*wanted, endpoint=nowhere) == files


def test_what_cannot_be_had_is_explained(hub):
    hub.repos["acme/unclear"] = {"a.gguf": b"GGUFa", "b.gguf": b"GGUFb"}
    hub.repos["acme/other"] = tiny_repo(model_type="qwen3")
    hub.repos["acme/cut"] = tiny_repo() | {"model.safetensors": tiny_repo()["model.safetensors"][:-9]}
    expected = {
        "acme/absent": "has no repository acme/absent",
        "acme/unclear:c.gguf": "has no file c.gguf",
        "acme/unclear": "Name one, as hf:acme/unclear/a.gguf",
        "acme/other": "its architecture is qwen3",
        "acme/cut": "is cut short",
    }
    for message, cause in zip(hub.fetch(*expected), expected.values(), strict=True):
        assert cause in message
