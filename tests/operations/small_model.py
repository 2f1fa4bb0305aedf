"""A real ONNX sentence model of another dimension: a random vector for each token."""

import shutil

import numpy as np
from tokenizers import Tokenizer

from callmemory.search.embedding import DEFAULT_MODEL, locate

DIMENSIONS = 96
FLOAT, INT64 = 1, 7


def write_model(folder):
    folder.mkdir()
    tokenizer = shutil.copy(locate(DEFAULT_MODEL, ("tokenizer.json",)), folder)
    shape = (Tokenizer.from_file(tokenizer).get_vocab_size(), DIMENSIONS)
    table = np.random.default_rng(0).standard_normal(shape).astype("<f4")
    # The numbers are those of the fields in onnx.proto.
    lookup = message((1, b"table"), (1, b"input_ids"), (2, b"tokens"), (4, b"Gather"))
    weights = message((1, shape[0]), (1, shape[1]), (2, FLOAT), (8, b"table"), (9, table.tobytes()))
    graph = message(
        (1, lookup),
        (2, b"lookup"),
        (5, weights),
        (11, tensor(b"input_ids", INT64)),
        (12, tensor(b"tokens", FLOAT)),
    )
    (folder / "model.onnx").write_bytes(message((1, 8), (7, graph), (8, message((2, 13)))))
    return str(folder)


def tensor(name, kind):
    return message((1, name), (2, message((1, message((1, kind))))))


def message(*fields):
    return b"".join(
        varint(number << 3) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | 2) + varint(len(value)) + value
        for number, value in fields
    )


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)
