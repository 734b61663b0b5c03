"""Where PyTorch networks run, and in what precision."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# Where bfloat16 is only emulated, it is slower than float32.
HAS_BFLOAT16: bool = (
    torch.cuda.is_bf16_supported(including_emulation=False)
    if DEVICE == "cuda"
    else torch.cpu._is_avx512_bf16_supported()
)


def mixed_precision(wanted: bool = True) -> torch.autocast:
    """A context whose matrix products are in bfloat16, if that is wanted and the hardware has it."""
    return torch.autocast(DEVICE, torch.bfloat16, wanted and HAS_BFLOAT16)
