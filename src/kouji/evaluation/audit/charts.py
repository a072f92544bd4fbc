"""The report's charts, as SVG. No text of the user's is drawn in them."""

import io

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.special import ndtri

from kouji.detection import Scores
from kouji.detection.metrics import error_curve
from kouji.evaluation.audit.findings import is_harmful
from kouji.evaluation.audit.results import Side, Summary, Sweeps

# Told apart with any kind of colour vision.
_BLUE, _ORANGE, _GREY = "#0072b2", "#d55e00", "#555555"
_DET_TICKS = np.array([0.1, 1, 5, 20, 50, 80, 95, 99])  # percent
_DET_LIMITS = (0.0005, 0.995)  # The scale never reaches 0 or 1, so the curve is held to these.
_PANELS: dict[Side, str] = {
    "fakes": "On fakes alone",
    "genuine": "On genuine alone",
    "both": "On both",
}


def _figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def _legend(figure: Figure) -> None:
    figure.legend(loc="outside upper center", ncols=3, frameon=False)


def _svg(figure: Figure) -> bytes:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    stream = io.BytesIO()
    # With a fixed salt and no date, the same audit gives the same file.
    with matplotlib.rc_context({"svg.hashsalt": "kouji"}):
        figure.savefig(stream, format="svg", metadata={"Date": None})
    return stream.getvalue()


def det_chart(scores: Scores, summary: Summary) -> bytes:
    """The detection error trade-off, on the normal-deviate scale."""

    def place(*rates: float | np.ndarray) -> np.ndarray:
        return ndtri(np.array(rates).clip(*_DET_LIMITS))

    figure = _figure(4.6, 4.2)
    axes = figure.subplots()
    curve = error_curve(scores)
    limits = place(0, 1)
    axes.plot(limits, limits[::-1], ":", color=_GREY, label="guessing")
    axes.plot(*place(curve.false_alarms, curve.misses), color=_BLUE)
    axes.plot(*place(summary.eer.value, summary.eer.value), "o", color=_BLUE, label="EER")
    if summary.has_own_threshold:
        working = place(summary.fakes_accepted.value, summary.genuine_rejected.value)
        axes.plot(*working, "s", color=_ORANGE, label="threshold")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ndtri(_DET_TICKS / 100), [f"{tick:g}" for tick in _DET_TICKS])
    axes.set(xlabel="Fakes accepted, %", ylabel="Genuine rejected, %")
    axes.grid(alpha=0.25)
    _legend(figure)
    return _svg(figure)


def score_chart(scores: Scores, summary: Summary) -> bytes:
    """Each class's scores, as shares of that class."""
    figure = _figure(4.6, 4.2)
    axes = figure.subplots()
    pooled = np.append(scores.genuine, scores.fake)
    # The margin gives width to the bins of scores that are all the same.
    margin = 1e-3 * (np.ptp(pooled) or max(1, abs(pooled[0])))
    edges = np.linspace(pooled.min() - margin, pooled.max() + margin, 41)
    for values, colour, name in (
        (scores.genuine, _BLUE, "genuine"),
        (scores.fake, _ORANGE, "fake"),
    ):
        shares = np.histogram(values, edges)[0] / len(values)
        axes.stairs(100 * shares, edges, fill=True, color=colour, alpha=0.55, label=name)
    label = "threshold" if summary.has_own_threshold else "EER threshold"
    axes.axvline(summary.threshold, color=_GREY, linestyle="--", label=label)
    axes.set(xlabel="Score (higher is more like genuine)", ylabel="Clips of the class, %")
    _legend(figure)
    return _svg(figure)


def sweep_chart(sweeps: Sweeps) -> bytes:
    """Each condition's EER and interval, beside the line of the unchanged clips."""
    figure = _figure(9.4, 1 + 0.27 * len(sweeps.rows))
    panels = figure.subplots(1, len(_PANELS), sharex=True, sharey=True)
    for axes, (side, title) in zip(panels, _PANELS.items(), strict=True):
        axes.axvline(sweeps.unchanged.eer.value, color=_GREY, linestyle="--", linewidth=1)
        for position, row in enumerate(sweeps.rows):
            eer = row.effects[side].eer
            colour, marker = (_ORANGE, "D") if is_harmful(row.effects[side]) else (_BLUE, "o")
            axes.hlines(position, eer.low, eer.high, color=colour)
            axes.plot(eer.value, position, marker, color=colour, markersize=5)
        axes.set_title(title, fontsize="medium")
        axes.set_xlabel("EER")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.grid(alpha=0.25)
    panels[0].set_yticks(range(len(sweeps.rows)), [row.condition for row in sweeps.rows])
    panels[0].invert_yaxis()
    return _svg(figure)
