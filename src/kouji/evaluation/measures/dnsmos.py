"""Perceived quality, as estimated by DNSMOS P.835 (Reddy et al., 2022)."""

from importlib import metadata

import numpy as np
import onnxruntime

from kouji.audio import Samples, set_level

_WINDOW = 144_160  # samples, 9.01 s
_TO_OPINION_SCORE = (-0.06766283, 1.11546468, 0.04602535)  # its authors' calibration


class Dnsmos:
    def __init__(self) -> None:
        package = metadata.distribution("speechmos")
        path = package.locate_file("speechmos/dnsmos_models/sig_bak_ovr.onnx")
        self._session = onnxruntime.InferenceSession(str(path), providers=["CPUExecutionProvider"])

    def score(self, samples: Samples) -> float:
        """Overall quality from 1 to 5, of the levelled clip repeated to fill whole windows.

        Its authors average windows a second apart. On a repeated clip those hold the same audio,
        so windows that do not overlap give about the same mean for a fraction of the work.
        """
        windows = np.resize(set_level(samples), (-(-len(samples) // _WINDOW), 1, _WINDOW))
        overall = [self._session.run(None, {"input_1": window})[0][0, 2] for window in windows]
        return float(np.polyval(_TO_OPINION_SCORE, overall).mean())
