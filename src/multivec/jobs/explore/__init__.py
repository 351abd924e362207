"""Pictures of a model: a page that works offline, a notebook summary, and figures."""

from multivec.jobs.explore.summary import summary_html
from multivec.jobs.explore.writer import InlinePage, write_page

__all__ = ["InlinePage", "summary_html", "write_page"]
