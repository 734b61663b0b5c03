"""The network on disk: one ONNX file with 8-bit matrices, which is both run and read back for fine-tuning."""

import io
import logging
import warnings
from pathlib import Path

import onnx
import torch
from google.protobuf.message import DecodeError
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from hemhaw.detector.spectra import BINS, FRAMES_HEARD
from hemhaw.detector.training.network import Network
from hemhaw.errors import HemhawError

TYPES_FILE = "types.json"


class _Exported(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, power: Tensor) -> Tensor:
        outputs = self.network(power)
        return torch.cat([outputs.filler[..., None], outputs.types.softmax(-1)], -1)


def save_network(network: Network, path: Path) -> None:
    """From spectra (1, frames, BINS) to (1, steps, 1 + types): a logit, and each type's probability."""
    exported = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # The newer exporter takes ten times as long, and writes this machine's paths into the file.
        torch.onnx.export(
            _Exported(network).cpu().eval(),
            (torch.ones(1, FRAMES_HEARD, BINS),),
            exported,  # type: ignore[arg-type]
            input_names=["power"],
            output_names=["scores"],
            dynamic_axes={"power": {1: "frames"}, "scores": {1: "steps"}},
            opset_version=20,
            do_constant_folding=False,  # it would rename the weights
            dynamo=False,
        )
    model = onnx.load_from_string(exported.getvalue())
    body = [node.name for node in model.graph.node if any(part in node.name for part in ("/stem/", "/layers/"))]
    logging.disable(logging.WARNING)  # the quantiser gives advice that does not apply
    # Processors without VNNI overflow unless the weights keep to 7 of their bits.
    quantize_dynamic(model, path, ["MatMul"], per_channel=True, reduce_range=True, nodes_to_quantize=body)
    logging.disable(logging.NOTSET)


def load_network(path: Path, types: int, phones: int, same_types: bool = True) -> Network:
    """The head for phones starts afresh, as each corpus has phones of its own; that for types if they differ."""
    try:
        stored = {
            tensor.name.removeprefix("network."): torch.tensor(onnx.numpy_helper.to_array(tensor))
            for tensor in onnx.load_from_string(path.read_bytes()).graph.initializer
            if not onnx.external_data_helper.uses_external_data(tensor)
        }
        layers = len({name.split(".")[1] for name in stored if name.startswith("layers.")})
        network = Network(stored["positions"].shape[1], layers, types, phones)
        state = network.state_dict()
        for name in state:
            if "phones" not in name and (same_types or "types" not in name):
                state[name] = stored[name] if name in stored else stored[f"{name}_quantized"] * stored[f"{name}_scale"]
        network.load_state_dict(state)
    except (DecodeError, KeyError, RuntimeError) as error:
        raise HemhawError(f"{path}: not the network of a hemhaw detector ({error!r})") from None
    return network
