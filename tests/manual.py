"""The manual's pages and their code. As a program, it draws the tutorials' pictures again.

Usage: python tests/manual.py [TUTORIAL.md ...]
"""

import contextlib
import re
import shutil
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.rglob("*.md"))]
TUTORIALS = sorted(DOCS.glob("tutorials/*.md"))


def text_of(page):
    return page.read_text(encoding="utf-8")


def code_of(page):
    """Blocks marked "py" rather than "python" need more than the tests install."""
    return re.findall(r"```python\n(.*?)```", text_of(page), re.DOTALL)


def run(page):
    exec("\n".join(code_of(page)), {"__name__": "__main__"})


def picture_of(tutorial):
    """The last image on the page, which the page's code saves under the same name."""
    return tutorial.parent / re.findall(r"!\[.*?\]\((.+?)\)", text_of(tutorial))[-1]


if __name__ == "__main__":
    for tutorial in [Path(name).resolve() for name in sys.argv[1:]] or TUTORIALS:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            run(tutorial)
            shutil.copy(picture_of(tutorial).name, picture_of(tutorial))
