"""An audit as one HTML page that needs nothing else, and as JSON."""

import base64
from collections.abc import Iterable
from pathlib import Path

import jinja2

from kouji.evaluation.audit import charts
from kouji.evaluation.audit.findings import Finding, findings_of, is_harmful
from kouji.evaluation.audit.results import Audit, scores_of
from kouji.files import PathLike, Record, write_record, write_text
from kouji.outputs import claim, has_mark, is_record

FORMAT_VERSION = 1


class Report(Record, frozen=True):
    """The contents of report.json."""

    format_version: int
    findings: list[Finding]
    audit: Audit


def _data_address(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def render_page(audit: Audit) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.tests["harmful"] = is_harmful
    scores = scores_of(audit.clips)
    return templates.get_template("report.html.jinja").render(
        audit=audit,
        summary=audit.summary,
        findings=findings_of(audit),
        det_chart=_data_address(charts.det_chart(scores, audit.summary)),
        score_chart=_data_address(charts.score_chart(scores, audit.summary)),
        sweep_chart=audit.sweeps and _data_address(charts.sweep_chart(audit.sweeps)),
    )


def claim_report(folder: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse a folder in which a report would replace something else."""
    files = {"report.json": is_record("audit"), "report.html": has_mark("<title>Audit of ")}
    claim(folder, files, inputs)


def write_report(audit: Audit, folder: PathLike) -> Path:
    """Write report.json and report.html into `folder`, and return the path of the page."""
    claim_report(folder)
    page = Path(folder, "report.html")
    write_record(page.with_suffix(".json"), Report(FORMAT_VERSION, findings_of(audit), audit))
    write_text(page, render_page(audit))
    return page
