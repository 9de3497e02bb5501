"""Converting a Llama or SmolLM3 safetensors model to a 4-bit GGUF file, without torch."""

import json
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Quantisation
from numpy.typing import NDArray

from ropeteam.models.download import require_space
from ropeteam.models.progress import ProgressBar

_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_MAX_HEADER_BYTES = 100_000_000

_ROWS_AT_ONCE = 256
_ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
_PRE_TOKENIZERS: dict[tuple[str, ...], str] = {("Digits", "ByteLevel"): "smollm", ("ByteLevel",): "gpt-2"}
# SmolLM3's own template opens with today's date, which would spoil every saved prefix at midnight, and it
# obeys commands such as /think in a message's text. This one lays out the same turns, with thinking off.
_SMOLLM3_TEMPLATE = (
    "<|im_start|>system\n## Metadata\n\nKnowledge Cutoff Date: June 2025\nReasoning Mode: /no_think\n\n"
    "## Custom Instructions\n\n"
    "{{ messages[0].content if messages[0].role == 'system' else 'You are a helpful assistant.' }}"
    "{{ '\\n\\n<|im_end|>\\n' }}"
    "{% for message in messages if message.role != 'system' %}"
    "{{ '<|im_start|>' + message.role + '\\n' }}"
    "{{ '<think>\\n\\n</think>\\n' if message.role == 'assistant' else '' }}"
    "{{ message.content + '<|im_end|>\\n' }}"
    "{% endfor %}"
    "{{ '<|im_start|>assistant\\n<think>\\n\\n</think>\\n' if add_generation_prompt else '' }}"
)


@dataclass(frozen=True)
class Tensor:
    name: str
    file: Path
    offset: int
    shape: tuple[int, ...]
    kind: str

    @property
    def size(self) -> int:
        """Its bytes in the file."""
        return math.prod(self.shape) * np.dtype(_STORED_AS[self.kind]).itemsize

    def blocks(self, rows: int) -> Iterator[NDArray[np.float32]]:
        """Its rows, so many at a time. They are read, not mapped: mapped pages count as memory in use."""
        width, height = self.shape[-1], math.prod(self.shape[:-1])
        with self.file.open("rb") as file:
            file.seek(self.offset)
            for first in range(0, height, rows):
                raw = np.fromfile(file, _STORED_AS[self.kind], min(rows, height - first) * width)
                if self.kind == "BF16":
                    raw = (raw.astype(np.uint32) << 16).view(np.float32)
                yield raw.astype(np.float32, copy=False).reshape(-1, width)


def _tensors_in(path: Path) -> list[Tensor]:
    """Raises ValueError if the file is cut short or holds anything but floats."""
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        if length > _MAX_HEADER_BYTES:
            raise ValueError(f"{path} is not a safetensors file")
        header = json.loads(file.read(length))
    header.pop("__metadata__", None)
    tensors = [
        Tensor(name, path, 8 + length + entry["data_offsets"][0], tuple(entry["shape"]), entry["dtype"])
        for name, entry in header.items()
    ]
    for tensor in tensors:
        if tensor.kind not in _STORED_AS:
            raise ValueError(f"its weights are {tensor.kind}, not plain floats")
        if tensor.offset + tensor.size > path.stat().st_size:
            raise ValueError(f"{path} is cut short")
    return tensors


class Description:
    """The small files that come with a model's weights."""

    def __init__(
        self, name: str, config: dict[str, Any], tokenizer: dict[str, Any], template: object
    ) -> None:
        """Raises ValueError for a model that would convert into nonsense."""
        self.name, self.config, self.tokenizer = name, config, tokenizer
        self.architecture = str(config.get("model_type"))
        if self.architecture not in _ARCHITECTURES:
            raise ValueError(f"its architecture is {self.architecture}, not llama or smollm3")
        self.rope = config.get("rope_parameters") or config
        if config.get("rope_scaling") or self.rope.get("rope_type", "default") != "default":
            raise ValueError("it uses scaled position encodings")
        is_smollm3 = self.architecture == "smollm3"
        self.pre_tokenizer = "smaug-bpe" if is_smollm3 else _pre_tokenizer(tokenizer)
        if not isinstance(template, str):
            raise ValueError("it has no chat template")
        self.chat_template = _SMOLLM3_TEMPLATE if is_smollm3 else template
        self.head_size = int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _pre_tokenizer(tokenizer: dict[str, Any]) -> str:
    """llama.cpp's name for the way that the tokenizer splits text."""
    splitter = tokenizer.get("pre_tokenizer") or {}
    stages = tuple(stage.get("type") for stage in splitter.get("pretokenizers", [splitter]))
    if stages not in _PRE_TOKENIZERS:
        raise ValueError("its tokenizer is not of the SmolLM or GPT-2 kind")
    return _PRE_TOKENIZERS[stages]


def convert(model: Description, weights: Sequence[Path], target: Path) -> None:
    """Write `target`, holding only a few rows in memory at a time. Raises ValueError and OSError."""
    names = gguf.get_tensor_name_map(_ARCHITECTURES[model.architecture], model.config["num_hidden_layers"])
    tensors = [tensor for file in weights for tensor in _tensors_in(file) if "inv_freq" not in tensor.name]
    writer = gguf.GGUFWriter(target, model.architecture)
    _add_architecture(writer, model)
    _add_vocabulary(writer, model)
    size = 0
    for tensor in tensors:
        name = names.get_name(tensor.name, try_suffixes=(".weight", ".bias"))
        if name is None or tensor.name.endswith(".bias"):
            raise ValueError(f"it has a tensor that plain Llama models lack, {tensor.name}")
        kind = _quantisation(tensor)
        stored = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kind))
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), stored, kind)
        size += stored
    require_space(target.parent, size, "ROPETEAM_CACHE")
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
    finally:
        writer.close()
    with target.open("ab") as file, ProgressBar(total=size, desc=f"Converting {model.name}") as bar:
        for tensor in tensors:
            writer.write_padding(file, file.tell())
            for block in _quantised(tensor, model.head_size):
                bar.update(file.write(block))
        writer.write_padding(file, file.tell())
        file.flush()
        os.fsync(file.fileno())


def _quantisation(tensor: Tensor) -> Quantisation:
    if len(tensor.shape) == 1 or tensor.shape[-1] % gguf.GGML_QUANT_SIZES[Quantisation.Q4_0][0]:
        return Quantisation.F32
    # These score every next token, so four bits would cost the most here.
    scores_tokens = tensor.name in ("model.embed_tokens.weight", "lm_head.weight")
    return Quantisation.Q8_0 if scores_tokens else Quantisation.Q4_0


def _quantised(tensor: Tensor, head_size: int) -> Iterator[bytes]:
    rotary = tensor.name.endswith(("q_proj.weight", "k_proj.weight"))
    for block in tensor.blocks(head_size if rotary else _ROWS_AT_ONCE):
        if rotary:
            # llama.cpp rotates neighbouring rows of a head, where the hub's layout pairs its two halves.
            block = block.reshape(2, head_size // 2, -1).swapaxes(0, 1).reshape(block.shape)
        yield gguf.quantize(block, _quantisation(tensor)).tobytes()


def _add_architecture(writer: gguf.GGUFWriter, model: Description) -> None:
    config = model.config
    writer.add_name(model.name)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config.get("num_key_value_heads") or config["num_attention_heads"])
    writer.add_key_length(model.head_size)
    writer.add_value_length(model.head_size)
    writer.add_rope_dimension_count(model.head_size)
    writer.add_rope_freq_base(float(model.rope.get("rope_theta", 10_000)))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_vocabulary(writer: gguf.GGUFWriter, model: Description) -> None:
    config, pieces = model.config, model.tokenizer["model"]
    tokens = [(f"[PAD{number}]", gguf.TokenType.UNUSED) for number in range(config["vocab_size"])]
    for text, number in pieces["vocab"].items():
        tokens[number] = text, gguf.TokenType.NORMAL
    for added in model.tokenizer.get("added_tokens", ()):
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = added["content"], kind
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(model.pre_tokenizer)
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([kind for _, kind in tokens])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in pieces["merges"]])
    for key, add in ("bos_token_id", writer.add_bos_token_id), ("eos_token_id", writer.add_eos_token_id):
        if (number := config.get(key)) is not None:
            add(number[-1] if isinstance(number, list) else number)
    writer.add_add_bos_token(False)
    writer.add_chat_template(model.chat_template)
