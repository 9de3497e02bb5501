"""Sentence embeddings on the CPU, without torch."""

from __future__ import annotations

import functools
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ropeteam.models.download import cached_file, hub_file
from ropeteam.values.errors import ModelError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

REPO = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
MAX_TOKENS = 256
_FILES = ("tokenizer.json", "onnx/model.onnx")
_MAX_CHARS = 4096
_BATCH_TOKENS = 1024


class LocalEmbedder:
    """all-MiniLM-L6-v2, loaded at the first call. It reads the first 256 tokens of each text."""

    def __init__(self, remembered: int = 8192) -> None:
        self._remembered = remembered
        self._vectors: OrderedDict[str, NDArray[np.float32]] = OrderedDict()
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        import numpy as np

        heads = [text[:_MAX_CHARS].encode(errors="replace").decode() for text in texts]
        with self._lock:
            self._vectors.update(self._compute([t for t in dict.fromkeys(heads) if t not in self._vectors]))
            rows = np.array([self._vectors[text] for text in heads], dtype=np.float32)
            for text in heads:
                self._vectors.move_to_end(text)
            while len(self._vectors) > self._remembered:
                self._vectors.popitem(last=False)
        return rows.reshape(len(heads), DIMENSIONS)

    def _compute(self, texts: list[str]) -> Iterator[tuple[str, NDArray[np.float32]]]:
        import numpy as np
        from tokenizers import Truncation

        if not texts:
            return
        tokenizer, session = self._loaded
        cut = Truncation(MAX_TOKENS)
        ids = {text: tokenizer.encode(text, padding=None, truncation=cut).ids for text in texts}
        waiting = sorted(texts, key=lambda text: len(ids[text]))
        while waiting:
            width = len(ids[waiting[-1]])
            # A batch is padded to its longest text, so much shorter ones wait for the next.
            alike = sum(len(ids[text]) >= 0.75 * width for text in waiting[-(_BATCH_TOKENS // width) :])
            batch = [waiting.pop() for _ in range(alike)]
            tokens = np.zeros((len(batch), width), np.int64)
            mask = np.zeros_like(tokens)
            for row, text in enumerate(batch):
                tokens[row, : len(ids[text])] = ids[text]
                mask[row, : len(ids[text])] = 1
            inputs = {"input_ids": tokens, "attention_mask": mask, "token_type_ids": np.zeros_like(tokens)}
            sums = (session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
            for text, total in zip(batch, sums, strict=True):
                yield text, (total / np.linalg.norm(total)).astype(np.float32)

    @functools.cached_property
    def _loaded(self) -> tuple[Any, Any]:
        vocabulary, weights = (hub_file(REPO, name) for name in _FILES)
        try:
            import onnxruntime
            from tokenizers import Tokenizer

            # The language model slows fivefold beside busy threads.
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = options.inter_op_num_threads = 1
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            options.log_severity_level = 4
            session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            return Tokenizer.from_file(vocabulary).compile(), session
        except ImportError as error:
            raise ModelError(f"The embedding model can't run: {error}. Reinstall Ropeteam.") from None
        except Exception:  # Neither library has a base class for its errors.
            raise ModelError(
                f"The embedding model's files are damaged. Delete {vocabulary.parents[2]} and try again."
            ) from None


def is_downloaded() -> bool:
    return all(cached_file(REPO, name) for name in _FILES)


@functools.cache
def default_embedder() -> LocalEmbedder:
    """The one embedder of this process."""
    return LocalEmbedder()
