"""Audits of the same clips, side by side."""

from collections.abc import Mapping

from rich.table import Column, Table
from rich.text import Text

from kouji.evaluation.audit import Audit


def _figures(audit: Audit) -> dict[str, str]:
    summary = audit.summary
    origin = "" if summary.has_own_threshold else ", at the EER"
    figures = {
        "EER": str(summary.eer),
        "Genuine speech rejected": str(summary.genuine_rejected),
        "Fakes accepted": str(summary.fakes_accepted),
        "Threshold": f"{summary.threshold:.3g}{origin}",
        "Cllr, bits": f"{summary.cllr:.3f}",
    }
    if len(audit.attacks) > 1:
        for attack in sorted(audit.attacks, key=lambda attack: attack.name):
            figures[f"EER against {attack.name}"] = f"{attack.eer:.1%}"
    for row in audit.sweeps.rows if audit.sweeps else ():
        figures[f"EER with {row.condition}"] = str(row.effects["both"].eer)
    return figures


def comparison_table(audits: Mapping[str, Audit]) -> Table:
    """A column for each audit, under its key. Conditions are those applied to both classes."""
    columns = [_figures(audit) for audit in audits.values()]
    table = Table(Column("On the test part", overflow="fold"), *audits, box=None, pad_edge=False)
    for measure in columns[0]:
        table.add_row(Text(measure), *(column[measure] for column in columns))
    return table
