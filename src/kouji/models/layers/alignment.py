"""Monotonic alignment search over a batch."""

import numpy as np
import torch
from torch import Tensor

from kouji.corpus.viterbi import best_path


def lengths(mask: Tensor) -> Tensor:
    """[batch, time, 1] to each sequence's whole number of real steps, [batch]."""
    return mask.sum((1, 2)).long()


def search_durations(scores: Tensor, frame_mask: Tensor, token_mask: Tensor) -> Tensor:
    """Frames [batch, tokens] on the best path through scores [batch, frames, tokens].

    Every real token gets a frame or more, so no clip may have more tokens than frames.
    """
    durations = np.zeros((scores.shape[0], scores.shape[2]), np.int64)
    sizes = zip(lengths(frame_mask).tolist(), lengths(token_mask).tolist(), strict=True)
    for clip, (own, (frames, tokens)) in enumerate(
        zip(scores.detach().float().cpu().numpy(), sizes, strict=True)
    ):
        if frames < tokens:
            raise ValueError(f"{tokens} tokens cannot be aligned with {frames} frames")
        path = best_path(own[:frames, :tokens].copy(), np.zeros(tokens, np.bool_), 0.0)
        durations[clip, :tokens] = np.bincount(path, minlength=tokens)
    return torch.from_numpy(durations).to(scores.device)
