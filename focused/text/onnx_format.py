"""The few messages of ONNX's file format that a network needs, as protocol buffers.

The `onnx` package would add 24 MB to the install for this. The numbers of the fields and the types
are those of its `onnx.proto`.
"""

import struct
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_IR_VERSION = 9
_OPSETS = {"": 20, "com.microsoft": 1}
_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_ATTRIBUTES = {float: (2, 1), int: (3, 2), list: (8, 7)}
"""The field that holds such a value, and the number of its type."""


def model(nodes: list[bytes], constants: list[bytes], inputs: list[bytes], output: str) -> bytes:
    """Return a `ModelProto`. Its one output is of floats."""
    result = _message({1: output, 2: _message({1: _message({1: _element_type(np.float32)})})})
    graph = _message({1: nodes, 2: "network", 5: constants, 11: inputs, 12: result})
    opsets = [_message({1: domain, 2: version}) for domain, version in _OPSETS.items()]
    return _message({1: _IR_VERSION, 7: graph, 8: opsets})


def node(
    operator: str, inputs: Sequence[str], output: str, domain: str = "", **attributes: Any
) -> bytes:
    """Return a `NodeProto`. An attribute is a float, an integer or a list of integers."""
    written = []
    for name, value in attributes.items():
        field, kind = _ATTRIBUTES[type(value)]
        written.append(_message({1: name, field: value, 20: kind}))
    return _message({1: inputs, 2: output, 4: operator, 5: written, 7: domain})


def value_info(name: str, kind: DTypeLike, shape: Iterable[str | int]) -> bytes:
    """Return a `ValueInfoProto`. A dimension is a size, or a name if its size varies."""
    dimensions = [_message({1 if isinstance(size, int) else 2: size}) for size in shape]
    tensor_type = _message({1: _element_type(kind), 2: _message({1: dimensions})})
    return _message({1: name, 2: _message({1: tensor_type})})


def tensor(name: str, array: NDArray[Any], *, is_external: bool) -> bytes:
    """Return a `TensorProto`, with the array's values unless they are in a file of that name."""
    header = _message({1: array.shape, 2: _element_type(array.dtype), 8: name})
    if is_external:
        return header + _message({13: _message({1: "location", 2: name}), 14: 1})
    return header + _message({9: array.astype(array.dtype.newbyteorder("<")).tobytes()})


def _element_type(kind: DTypeLike) -> int:
    return _ELEMENT_TYPES[np.dtype(kind).name]


def _message(fields: dict[int, Any]) -> bytes:
    """Encode fields by their numbers. A list or a tuple repeats its field."""
    parts = []
    for number, field in fields.items():
        for value in field if isinstance(field, list | tuple) else [field]:
            if isinstance(value, int):
                parts += [_varint(number << 3), _varint(value)]
            elif isinstance(value, float):
                parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
            else:
                data = value.encode() if isinstance(value, str) else value
                parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(number: int) -> bytes:
    rest, low = divmod(number % 2**64, 128)
    return bytes([128 + low]) + _varint(rest) if rest else bytes([low])
