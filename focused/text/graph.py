"""Builds a transformer for ONNX Runtime from the weights in a safetensors file.

Exporting one in the usual way needs PyTorch, and many models on the hub come with no export.
"""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from focused.text import onnx_format
from focused.text.embeddings import Vectors
from focused.utils.memory import release_free_memory

# Unless told so before it starts, it reports its use to Microsoft under a lasting device id.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime


class Graph:
    """A network under construction. A value is known by its name, which each method returns."""

    def __init__(self, weights: Path, config: dict[str, Any], prefix: str = "") -> None:
        self.config = config
        self._path = weights
        names = self._open().keys()
        self._keys = {key.removeprefix(prefix): key for key in names}
        self._inputs: list[bytes] = []
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []
        self._folder = TemporaryDirectory(prefix="focused-", ignore_cleanup_errors=True)
        """The matrices wait here. The runtime lays each out anew, and would else hold all twice."""

    def session(self, output: str) -> Any:
        """Return the finished network, ready to run."""
        model = onnx_format.model(self._nodes, self._constants, self._inputs, output)
        self._constants.clear()
        release_free_memory()
        with self._folder as folder:
            Path(folder, "model").write_bytes(model)
            session = open_session(Path(folder, "model"))
        release_free_memory()
        return session

    def table(self, name: str) -> Callable[[Iterable[int]], Vectors]:
        """Return a reader of a table's rows. A text needs few of them, so they stay on disk."""

        def read(ids: Iterable[int]) -> Vectors:
            rows = self._open().get_slice(self._keys[name])
            return np.concatenate([rows[at : at + 1] for at in ids], dtype=np.float32)

        return read

    def weight(self, name: str) -> Vectors:
        return np.asarray(self._open().get_tensor(self._keys[name]), np.float32)

    def input(self, name: str, kind: type[np.generic], *shape: str | int) -> str:
        self._inputs.append(onnx_format.value_info(name, kind, shape))
        return name

    def norm(self, value: str, name: str) -> str:
        parts = (self.weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return self.op("LayerNormalization", value, *map(self.constant, parts), epsilon=epsilon)

    def linear(self, value: str, name: str) -> str:
        product = self.op("MatMul", value, self.constant(self.weight(f"{name}.weight").T.copy()))
        return self.op("Add", product, self.constant(self.weight(f"{name}.bias")))

    def rounded(self, name: str) -> tuple[str, str]:
        """Return a linear layer's matrix in 8 bits, and the scale of each of its columns."""
        matrix = self.weight(f"{name}.weight")
        scales = np.abs(matrix).max(axis=1) / 63  # with 127, the sums overflow on AVX2
        rounded = np.rint(matrix.T / scales).astype(np.int8, order="C")
        return self.constant(rounded), self.constant(scales)

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        if is_matrix := array.ndim == 2:
            array.tofile(Path(self._folder.name, name))
        self._constants.append(onnx_format.tensor(name, array, is_external=is_matrix))
        return name

    def op(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self._nodes)}"
        self._nodes.append(onnx_format.node(operator, inputs, name, **attributes))
        return name

    def _open(self) -> Any:
        """Map the file anew, since all that is read through one mapping stays in memory."""
        return safe_open(self._path, "numpy")


def open_session(model: Path) -> Any:
    """Load an ONNX model. It leaves half of the cores to the crawl."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(max((os.cpu_count() or 1) // 2, 1), 4)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # An arena keeps the most that any run has needed, and models cannot share it.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
