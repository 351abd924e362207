"""Shows a model as an interactive page that works offline, as a summary for notebooks, and in Matplotlib figures.

`writer.py` joins the files in `page/` with the model's data (`content.py`). The page's map of words is a neighbour
graph (`graph.py`) that is laid out in the plane (`layout.py`). `summary.py` writes the summary, and `plots.py` draws
the figures.
"""

from multivec.jobs.explore.summary import summary_html
from multivec.jobs.explore.writer import InlinePage, write_page

__all__ = ["InlinePage", "summary_html", "write_page"]
