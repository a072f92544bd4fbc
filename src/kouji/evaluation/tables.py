"""The lines of the tables that `kouji evaluate` prints."""

from collections.abc import Mapping

from kouji.evaluation.quality import Quality
from kouji.evaluation.sets.running import SetResult

# heading: (field, format)
_OPINIONS = {"Distill-MOS": ("distill_mos", "{:.2f}"), "DNSMOS": ("dnsmos", "{:.2f}")}
_QUALITY = {
    "Character error": ("character_error", "{:.1%}"),
    "Syllable error": ("syllable_error", "{:.1%}"),
    "Similarity": ("similarity", "{:.3f}"),
    **_OPINIONS,
    "Pitch spread": ("pitch_spread", "{:.2f} st"),
    "Pauses": ("pauses", "{}"),
    "Pause level": ("pause_level", "{:.1f} dB"),
    "Pause hum": ("pause_hum", "{:.0%}"),
}
_SET = {
    " Error": ("error", "{:.1%}"),
    "Character error": ("character_error", "{:.1%}"),
    **_OPINIONS,
    "Toneless error": ("toneless_error", "{:.1%}"),
    "Worded rise": ("worded_rise", "{:+.1f} st"),
    "Bare rise": ("bare_rise", "{:+.1f} st"),
}
QUALITY_HEADER = "  ".join([f"{'':16}", "Clips", *_QUALITY])
SET_HEADER = "  ".join([f"{'':16}", f"{'Set':9}", "Clips", *_SET])


def quality_line(row: Quality) -> str:
    return f"{row.name:16}  {_figures(row, _QUALITY)}"


def set_line(row: SetResult) -> str:
    return f"{row.voice:16}  {row.set:9}  {_figures(row, _SET)}"


def _figures(row: Quality | SetResult, columns: Mapping[str, tuple[str, str]]) -> str:
    cells = [f"{len(row.transcripts):5}"]
    for heading, (field, form) in columns.items():
        value = getattr(row, field)
        cells.append(("-" if value is None else form.format(value)).rjust(len(heading)))
    return "  ".join(cells)
