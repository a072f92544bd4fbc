"""Documents to plain paragraphs: Markdown, HTML, LaTeX, wrapped lines and citation marks."""

from kouji.text.layout.runs import Run, SourceMap
from kouji.text.layout.scanner import Layout

__all__ = ["Layout", "Run", "SourceMap"]
