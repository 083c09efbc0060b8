"""Sets of samples as the browser holds them: one bit per sample of the study, in base64."""

import base64

import numpy as np


def pack_mask(positions: np.ndarray, n_samples: int) -> str:
    mask = np.zeros(n_samples, dtype=bool)
    mask[positions] = True
    return base64.b64encode(np.packbits(mask).tobytes()).decode()


def unpack_mask(text: str, n_samples: int) -> np.ndarray:
    bits = np.frombuffer(base64.b64decode(text), dtype=np.uint8)
    if bits.size == 0:
        return np.zeros(n_samples, dtype=bool)
    return np.unpackbits(bits, count=n_samples).astype(bool)
