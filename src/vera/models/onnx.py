"""Transformer models run on this machine by onnxruntime: an embedder, and a cross-encoder that reranks."""

import hashlib
import json
import os
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from tokenizers import Tokenizer

from vera.errors import VeraError
from vera.models.background import run_each
from vera.models.embedder import Vectors
from vera.models.location import ModelUnreadable
from vera.settings import Service
from vera.system.encoding import well_formed
from vera.system.platforms import core_count

_MAX_TOKENS = 512
_TEXTS_A_RUN = 4  # Larger runs are no faster on a CPU, and keep a query waiting longer.
_GPU_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")
_POOLING_MODES = {"pooling_mode_cls_token": "cls", "pooling_mode_lasttoken": "last", "pooling_mode_mean_tokens": "mean"}
_POOLING_NAMES = {"cls": "cls", "lasttoken": "last", "mean": "mean"}  # the newer way to say the same
_FAMILY_POOLING = {"qwen3": "last", "coderankembed": "cls", "bge-": "cls", "granite": "cls", "arctic-embed": "cls"}
_GRAPHS = ("model.onnx", "onnx/model.onnx")
_QUANTIZED_GRAPH = "onnx/model_quantized.onnx"
_MAX_QUICK_THREADS = 4


class OnnxEncoder:
    workers = 1

    def __init__(self, service: Service, folder: Path, quick_tokens: int = 0) -> None:
        self.name = service.onnx_model
        self._model = _Transformer(folder, quick_tokens)
        with self._model.explaining():
            declared = _read_json(folder / "1_Pooling" / "config.json")
            modes = [mode for flag, mode in _POOLING_MODES.items() if declared.get(flag)]
            modes += [mode for name, mode in _POOLING_NAMES.items() if name in str(declared.get("pooling_mode"))]
            modes += [mode for family, mode in _FAMILY_POOLING.items() if family in Path(self.name).name.lower()]
            self._pooling = service.pooling or next(iter(modes), "mean")
            self.identity: object = (self._model.digest(), self._model.max_tokens, self._pooling)

    def encode(self, texts: Sequence[str], deadline: float | None) -> Vectors:
        return np.concatenate([self._pooled(*run) for run in self._model.run(texts, deadline)], dtype=np.float32)

    def _pooled(self, outputs: dict[str, np.ndarray], mask: np.ndarray) -> Any:
        if "logits" in outputs and len(outputs) == 1:
            raise VeraError(f"{self.name} is not an embedding model.", "If it reranks, set reranker.onnx_model to it.")
        states = outputs.get("sentence_embedding", next(iter(outputs.values())))
        if states.ndim == 2:
            return states
        if self._pooling == "mean":
            return (states * mask[:, :, None]).sum(axis=1) / np.maximum(mask.sum(axis=1, keepdims=True), 1)
        return states[np.arange(len(states)), 0 if self._pooling == "cls" else mask.sum(axis=1) - 1]


class OnnxReranker:
    def __init__(self, service: Service, folder: Path) -> None:
        self._service = service
        self._model = _Transformer(folder)

    def score(self, query: str, documents: Sequence[str], deadline: float, fresh: bool) -> tuple[list[float], None]:
        query, *texts = (well_formed(text[: self._service.max_chars]) for text in [query, *documents])
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        runs = self._model.run([(query, texts[index]) for index in order], deadline)
        logits = [next(iter(outputs.values())) for outputs, _ in runs]
        if not all(part.ndim == 2 and part.shape[1] <= 2 and np.isfinite(part).all() for part in logits):
            problem = f"{self._service.onnx_model} does not give one score for a pair of texts."
            raise VeraError(problem, "Set reranker.onnx_model to a cross-encoder.")
        joined = np.concatenate(logits)
        scores = joined[:, 0] if joined.shape[1] == 1 else joined[:, 1] - joined[:, 0]
        return scores[np.argsort(order)].tolist(), None


class _Transformer:
    """A tokenizer and its network.

    With `quick_tokens`, texts are cut at so many and a quantized graph is preferred. Each text then runs alone, one
    on each core, because such a graph scales its numbers by the whole batch, which would change a text's vector.
    """

    def __init__(self, folder: Path, quick_tokens: int = 0) -> None:
        # Its official builds report to Microsoft. Only this, set before the import, stops the first event as well.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
        except ImportError:
            remedy = "Install a build of it for this system, or reinstall Vera with its `onnx` extra."
            raise VeraError("ONNX models need onnxruntime.", remedy) from None
        self._folder = folder
        graphs = [folder / name for name in ((_QUANTIZED_GRAPH, *_GRAPHS) if quick_tokens else _GRAPHS)]
        self._file = next(filter(Path.exists, graphs), graphs[-1])
        with self.explaining():
            config = _read_json(folder / "config.json")
            trained = _read_json(folder / "sentence_bert_config.json").get("max_seq_length")
            self.max_tokens = min(
                quick_tokens or _MAX_TOKENS, trained or config.get("max_position_embeddings") or _MAX_TOKENS
            )
            self._tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8-sig"))
            self._tokenizer.enable_truncation(self.max_tokens)
            self._tokenizer.enable_padding(pad_id=config.get("pad_token_id") or 0)
            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.log_severity_level = 4
            options.intra_op_num_threads = 1 if quick_tokens else 0
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            gpus = [name for name in _GPU_PROVIDERS if name in onnxruntime.get_available_providers()]
            self._session = onnxruntime.InferenceSession(self._file, options, [*gpus, "CPUExecutionProvider"])
        is_on_cpu = self._session.get_providers() == ["CPUExecutionProvider"]
        self._texts_a_run = 1 if quick_tokens else _TEXTS_A_RUN if is_on_cpu else 32
        self._threads = min(core_count(), _MAX_QUICK_THREADS) if quick_tokens and is_on_cpu else 1
        self._run_options = onnxruntime.RunOptions()
        self._running = threading.Semaphore(self._threads)
        weakref.finalize(self, _stop, self._run_options, self._running, self._threads)  # it runs at exit too

    def run(self, texts: Sequence[Any], deadline: float | None) -> list[tuple[dict[str, np.ndarray], np.ndarray]]:
        """For each few texts or pairs, the network's outputs by name and the attention mask."""
        size = self._texts_a_run
        runs = [texts[at : at + size] for at in range(0, len(texts), size)]
        try:
            return run_each(self._run, runs, self._threads, deadline)
        except TimeoutError:
            problem = f"The ONNX model in {self._folder} did not finish in time."
            raise VeraError(problem, "Use a smaller model or fewer candidates, or install onnxruntime-gpu.") from None

    def digest(self) -> str:
        digest = xxhash.xxh3_64()
        for path in [self._folder / "tokenizer.json", *sorted(self._file.parent.glob(f"{self._file.name}*"))]:
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        return digest.hexdigest()

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Neither onnxruntime nor tokenizers has a narrower type.
            problem = f"Cannot run the ONNX model in {self._folder} ({' '.join(str(error).split())[:200]})."
            raise ModelUnreadable(
                problem, "The folder needs tokenizer.json, and model.onnx or onnx/model.onnx."
            ) from None

    def _run(self, texts: Sequence[Any]) -> tuple[dict[str, np.ndarray], np.ndarray]:
        time.sleep(0.001)  # Lets a waiting query take the lock between the runs of a long build.
        with self._running, self.explaining():
            encodings = self._tokenizer.encode_batch(list(texts))
            mask = np.array([encoding.attention_mask for encoding in encodings])
            offered = {
                "input_ids": np.array([encoding.ids for encoding in encodings]),
                "token_type_ids": np.array([encoding.type_ids for encoding in encodings]),
                "attention_mask": mask,
                "position_ids": np.tile(np.arange(mask.shape[1]), (len(mask), 1)),
            }
            inputs = {slot.name: self._input(slot, offered, len(mask)) for slot in self._session.get_inputs()}
            names = [slot.name for slot in self._session.get_outputs() if not slot.name.startswith("present")]
            return dict(zip(names, self._session.run(names, inputs, self._run_options), strict=True)), mask

    @staticmethod
    def _input(slot: Any, offered: dict[str, np.ndarray], count: int) -> np.ndarray:
        kind = "float32" if slot.type == "tensor(float)" else slot.type.removeprefix("tensor(").removesuffix(")")
        if slot.name.startswith("past_key_values"):  # Decoder exports, such as Qwen3's, want an empty history.
            return np.zeros((count, slot.shape[1], 0, slot.shape[3]), kind)
        return offered[slot.name].astype(kind)


def _stop(run_options: Any, running: threading.Semaphore, threads: int) -> None:
    """A run that is still under way when the interpreter ends would abort the process."""
    run_options.terminate = True
    for _ in range(threads):
        running.acquire(timeout=1.5)


def _read_json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.exists() else {}
