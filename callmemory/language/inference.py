"""Opens an ONNX model to run in this process."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


class DamagedModelError(Exception):
    """The file is not a model that can be run."""


def open_model(weights: Path) -> "InferenceSession":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read as the library is imported
    import onnxruntime
    from onnxruntime.capi.onnxruntime_pybind11_state import (
        Fail,
        InvalidArgument,
        InvalidGraph,
        InvalidProtobuf,
    )

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Texts are short and requests are many, so each runs on its caller's thread, with no pool.
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    try:
        return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    except (Fail, InvalidArgument, InvalidGraph, InvalidProtobuf) as error:
        raise DamagedModelError(weights) from error
