"""docs/toolkit.md names all that the toolkit offers."""

import re
from operator import attrgetter
from pathlib import Path

import pytest

from contactrec import toolkit
from contactrec.toolkit import files, kernels
from helpers import started

PAGE = (Path(__file__).parents[2] / "docs" / "toolkit.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("module", [toolkit, kernels, files], ids=attrgetter("__name__"))
def test_every_exported_name_is_in_its_section(module):
    section = PAGE.split(f"\n## `{module.__name__}`\n")[1].split("\n## ")[0]
    assert set(module.__all__) - set(re.findall(r"`(\w+)[`(]", section)) == set()


def test_the_state_has_the_fields_on_the_page(small):
    section = PAGE.split("### The state")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    fields = re.findall(r"`(.*?)`", "".join(cells))
    assert len(attrgetter(*fields)(started(small).state)) > 20
