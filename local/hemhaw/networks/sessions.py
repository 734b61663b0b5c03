"""Opening a pack's ONNX network."""

from pathlib import Path
from typing import Any

import onnxruntime

from hemhaw.errors import HemhawError

FATAL_ONLY = 4
SLOW_FUSION = ["SkipLayerNormFusion"]  # ten times slower than its parts


def session_of(network: bytes, *, keep_memory: bool = True) -> Any:
    """An InferenceSession on one thread: our inputs are too small to gain from more, so callers run files at once."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = FATAL_ONLY
    options.enable_cpu_mem_arena = keep_memory
    return onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"], disabled_optimizers=SLOW_FUSION)


def open_session(path: Path) -> Any:
    network = path.read_bytes()  # from bytes, so that the network can't name other files to read
    try:
        return session_of(network)
    except Exception as error:  # onnxruntime's errors share no other base
        raise HemhawError(f"{path}: damaged, or not an ONNX model ({error})") from None
