"""Hooks for MkDocs, which let the site use pages that are written to read well on GitHub."""

import re
from pathlib import Path

from mkdocs.structure.files import File

# The pages that lie outside docs/, where GitHub expects them.
ROOT_PAGES = ("CHANGELOG.md", "CONTRIBUTING.md")


def on_files(files, config):
    for name in ROOT_PAGES:
        text = Path(config.config_file_path).with_name(name).read_text(encoding="utf-8")
        files.append(File.generated(config, name, content=text.replace("](docs/", "](")))
    return files


def on_page_markdown(markdown, **_):
    for name in ROOT_PAGES:
        markdown = markdown.replace(f"../{name}", name)
    return re.sub(r"(?m)^\|.*", _unescape_bars_in_code, markdown)


def _unescape_bars_in_code(row):
    """In a table, GitHub needs a backslash before a bar within code. MkDocs would show that backslash."""
    return re.sub(r"`[^`]*`", lambda code: code[0].replace(r"\|", "|"), row[0])
