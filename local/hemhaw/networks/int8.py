"""A matrix product in 8 bits inside a PyTorch network. On a CPU it is twice as fast as float32."""

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from hemhaw.arrays import Floats, Ints
from hemhaw.networks.sessions import session_of

LARGEST_WEIGHT = 64  # processors without VNNI overflow beyond this
COLUMNS_AT_ONCE = 64  # whole matrices in float32 would leave gigabytes of holes in the heap


def _quantised(weight: Tensor) -> tuple[Ints, Floats]:
    """The matrix in 8 bits, and the scale of each column."""
    integers, scales = np.empty(weight.shape, np.int8), np.empty(weight.shape[1], np.float32)
    for first in range(0, len(scales), COLUMNS_AT_ONCE):
        columns = slice(first, first + COLUMNS_AT_ONCE)
        block = weight[:, columns].float()
        scale = block.abs().amax(0).clamp(min=1e-8) / LARGEST_WEIGHT
        integers[:, columns], scales[columns] = (block / scale).round().to(torch.int8).numpy(), scale.numpy()
    return integers, scales


class Int8Linear(nn.Module):
    """For inference on a CPU. ONNX Runtime does the product, as PyTorch is giving up its own 8-bit tensors."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        """`weight` is (inputs, outputs)."""
        super().__init__()
        stored = dict(zip(("weight", "scales"), _quantised(weight), strict=True))
        graph = helper.make_graph(
            [helper.make_node("DynamicQuantizeMatMul", ["rows", *stored], ["product"], domain="com.microsoft")],
            "linear",
            [helper.make_tensor_value_info("rows", TensorProto.FLOAT, None)],
            [helper.make_tensor_value_info("product", TensorProto.FLOAT, None)],
            [numpy_helper.from_array(values, name) for name, values in stored.items()],
        )
        operators = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=10)
        self.session, self.bias = session_of(model.SerializeToString(), keep_memory=False), bias.float()

    def forward(self, hidden: Tensor) -> Tensor:
        # Each row has a scale of its own, because a few of Whisper's are a hundred times larger than the rest.
        scales = hidden.abs().amax(-1, keepdim=True).clamp(min=1e-8)
        (product,) = self.session.run(None, {"rows": (hidden / scales).numpy()})
        return torch.addcmul(self.bias, torch.from_numpy(product), scales)
