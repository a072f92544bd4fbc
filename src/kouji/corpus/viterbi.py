"""The best left-to-right path through a chain of states."""

import numba
import numpy as np
from numpy.typing import NDArray


@numba.njit(nogil=True, cache=True)
def best_path(
    scores: NDArray[np.float32], optional: NDArray[np.bool_], optional_cost: float
) -> NDArray[np.int64]:
    """The state of each frame on the path with the highest total score.

    `scores` is [frames, states]. The path runs from the first state to the last and gives each a
    frame or more, except that it may pass over an `optional` state, and pays `optional_cost` to
    enter one. With no optional state this is monotonic alignment search. The caller makes sure
    that there are enough frames.
    """
    frames, states = scores.shape
    total = np.full(states, -np.inf)
    total[0] = scores[0, 0]
    advance = np.zeros((frames, states), np.int8)
    for frame in range(1, frames):
        # Downwards, so that `total` still holds the last frame's values for earlier states.
        for state in range(states - 1, -1, -1):
            best = total[state]
            if state >= 1:
                entering = total[state - 1] - (optional_cost if optional[state] else 0.0)
                if entering > best:
                    best, advance[frame, state] = entering, 1
            if state >= 2 and optional[state - 1] and total[state - 2] > best:
                best, advance[frame, state] = total[state - 2], 2
            total[state] = best + scores[frame, state]
    path = np.empty(frames, np.int64)
    state = states - 1
    for frame in range(frames - 1, -1, -1):
        path[frame] = state
        state -= advance[frame, state]
    return path
