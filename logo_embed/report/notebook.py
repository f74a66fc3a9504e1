"""Show a report inside a notebook."""

import html
from dataclasses import dataclass
from os import PathLike
from pathlib import Path


@dataclass(frozen=True)
class Page:
    """A report.html, which a notebook shows in a frame, so that their styles stay apart."""

    path: str | PathLike[str]

    def _repr_html_(self) -> str:
        page = Path(self.path).read_text(encoding="utf-8")
        # A framed page's own links would otherwise lead to the notebook's address.
        page = html.escape(page.replace("<head>", '<head><base href="about:srcdoc">', 1))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:45rem;border:0"></iframe>'
