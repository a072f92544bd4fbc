"""The authors' checkpoints as trainable networks, and networks as detectors."""

import hashlib
import io
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn

from kouji.audio import Samples
from kouji.detection.detector import Detector
from kouji.detection.published import CAVEAT, PUBLISHED, fetch
from kouji.errors import DetectorError
from kouji.files import PathLike, read_bytes
from kouji.models.detectors import (
    GENUINE,
    INPUT_SAMPLES,
    AasistConfig,
    Ensemble,
    HarmonicNet,
    NetworkConfig,
    RawGatConfig,
    SpectralNet,
    freeze,
)
from kouji.training.hardware import best_device

PUBLISHED_NETWORKS: dict[str, NetworkConfig] = {
    "rawgat-st": RawGatConfig("mul"),
    "rawgat-st-add": RawGatConfig("add"),
    "rawgat-st-cat": RawGatConfig("cat"),
    "aasist": AasistConfig(),
    "aasist-l": AasistConfig(
        width=24,
        spectral_nodes=9,
        temporal_nodes=14,
        branch_spectral_nodes=6,
        branch_temporal_nodes=9,
    ),
}

# The checkpoints store these layers, but the authors' networks never use their output.
_UNUSED = re.compile(r"\.bn1\.|\.[1-5]\.0\.conv_1\.")

# The authors' name for each layer, and ours.
_SHARED_NAMES = {
    "first_bn": "front_end.norm",
    "conv1": "first",
    "conv_1": "first",
    "bn2": "norm",
    "conv2": "second",
    "conv_downsample": "shortcut",
    "att_proj": "attention.pair",
    "proj_with_att": "attention.gathered",
    "proj_without_att": "attention.own",
    "att_weight": "vector",
    "bn": "norm",
    "proj": "gate",
}
_RAWGAT_NAMES = {
    "encoder1": "spectral.encoder",
    "GAT_layer1": "spectral.graph",
    "pool1": "spectral.pooling",
    "proj1": "spectral.mix_nodes",
    "encoder2": "temporal.encoder",
    "GAT_layer2": "temporal.graph",
    "pool2": "temporal.pooling",
    "proj2": "temporal.mix_nodes",
    "GAT_layer3": "graph",
    "pool3": "pooling",
    "proj_node": "output",
}
_AASIST_NAMES = {
    "pos_S": "band_positions",
    "GAT_layer_S": "spectral_graph",
    "pool_S": "spectral_pooling",
    "GAT_layer_T": "temporal_graph",
    "pool_T": "temporal_pooling",
    "master1": "branches.0.master",
    "HtrgGAT_layer_ST11": "branches.0.first",
    "pool_hS1": "branches.0.spectral_pooling",
    "pool_hT1": "branches.0.temporal_pooling",
    "HtrgGAT_layer_ST12": "branches.0.second",
    "master2": "branches.1.master",
    "HtrgGAT_layer_ST21": "branches.1.first",
    "pool_hS2": "branches.1.spectral_pooling",
    "pool_hT2": "branches.1.temporal_pooling",
    "HtrgGAT_layer_ST22": "branches.1.second",
    "proj_type1": "from_temporal",
    "proj_type2": "from_spectral",
    "att_weight11": "temporal_vector",
    "att_weight12": "mixed_vector",
    "att_weight22": "spectral_vector",
    "att_projM": "master_attention.pair",
    "proj_with_attM": "master_attention.gathered",
    "proj_without_attM": "master_attention.own",
    "att_weightM": "master_vector",
    "out_layer": "output",
}
_NAMES = _SHARED_NAMES | _RAWGAT_NAMES | _AASIST_NAMES


def _our_key(key: str) -> str:
    key = key.removeprefix("module.")  # Left by training on several GPUs.
    key = re.sub(r"^proj\.", "node_value.", key)  # Any other `proj` is a pooling gate.
    key = re.sub(r"(\.\d)\.0\.", r"\1.", key)  # They wrap each block in a list of one.
    return ".".join(_NAMES.get(part, part) for part in key.split("."))


def _locate(name: str, weights: PathLike | None) -> Path:
    if weights is None:
        return fetch(PUBLISHED[name])
    path = Path(weights)
    return path / PUBLISHED[name].file if path.is_dir() else path


def _published_name(path: Path) -> str | None:
    digest = hashlib.sha256(read_bytes(path)).hexdigest()
    return next((name for name, known in PUBLISHED.items() if known.sha256 == digest), None)


def _read_tensors(path: Path) -> dict[str, Tensor]:
    stream = io.BytesIO(read_bytes(path))
    try:
        state = torch.load(stream, map_location="cpu", weights_only=True)
        return {_our_key(key): value for key, value in state.items() if not _UNUSED.search(key)}
    except Exception as error:  # Unpickling arbitrary bytes can raise nearly anything.
        raise DetectorError(f"{path} is not a PyTorch checkpoint of plain tensors") from error


def load_network(name: str, weights: PathLike | None = None) -> nn.Module:
    """A published network in plain, trainable form, set to evaluation.

    `weights` is a checkpoint in the authors' layout, or a folder of them. None downloads theirs.
    """
    path = _locate(name, weights)
    # The add and mul networks have the same shapes, so loading alone would not catch a mix-up.
    if (owner := _published_name(path)) not in (None, name):
        raise DetectorError(f"{path} holds the weights of {owner}, not of {name}")
    network = PUBLISHED_NETWORKS[name].build()
    try:
        network.load_state_dict(_read_tensors(path))
    except RuntimeError as error:
        raise DetectorError(f"the tensors in {path} do not fit {name}") from error
    return network.eval()


def input_samples(network: nn.Module) -> int | None:
    """The one length that `network` takes, if it has one."""
    return None if isinstance(network, Ensemble | HarmonicNet | SpectralNet) else INPUT_SAMPLES


def _genuine_logit(logits: Tensor) -> Tensor:
    return logits[:, GENUINE]


def network_detector(
    network: nn.Module, name: str, read_out: Callable[[Tensor], Tensor] = _genuine_logit
) -> Detector:
    """A detector that scores as `network` does now, by `read_out` of its logits [clips, 2].

    It runs on a GPU if there is one.
    """
    frozen, digest = freeze(network).cpu(), hashlib.sha256()
    for tensor in frozen.state_dict().values():
        digest.update(tensor.numpy().tobytes())
    device, length = best_device(), input_samples(network)
    frozen.to(device)

    @torch.inference_mode()
    def score(clips: Samples) -> list[float]:
        # One clip of a published network already fills a processor's cache.
        size = 1 if length and device.type == "cpu" else len(clips)
        # A GPU's default precision would move a score in its second decimal.
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            logits = [frozen(batch) for batch in torch.from_numpy(clips).to(device).split(size)]
        return read_out(torch.cat(logits).cpu().double()).tolist()

    return Detector(name, score, length, fingerprint=digest.hexdigest(), hears="clips of speech")


def published_detector(name: str, weights: PathLike | None = None) -> Detector:
    """A published detector. Its threshold holds only for its authors' own weights."""
    path = _locate(name, weights)
    detector = network_detector(load_network(name, path), name)
    if _published_name(path) is None:
        return detector
    return replace(detector, threshold=PUBLISHED[name].threshold, caveat=CAVEAT)
