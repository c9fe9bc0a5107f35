"""The manual stays true to the code."""

import inspect
import re
import runpy
from operator import attrgetter
from pathlib import Path

import pytest

import mrem

ROOT = Path(__file__).parents[1]
MODULES = mrem, mrem.problems, mrem.models, mrem.io, mrem.plot
REFERENCE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")


def test_the_reference_has_every_public_name():
    assert not [
        name for module in MODULES for name in module.__all__ if not re.search(rf"`{name}\b", REFERENCE)
    ]


@pytest.mark.parametrize(
    ("name", "arguments"), re.findall(r"(?m)(?:^\| |`, )`([\w.]+)\(([^`]*)\)`(?=,? ?[`|])", REFERENCE)
)
def test_the_reference_has_true_signatures(name, arguments):
    module = next(module for module in MODULES if name.split(".")[0] in [*module.__all__, "cluster", "dimod"])
    parameters = [word for word in inspect.signature(attrgetter(name)(module)).parameters if word != "self"]
    assert re.findall(r"(?:^|, )([A-Za-z_]\w*)", arguments) == parameters


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_gallery(tmp_path):
    titles = runpy.run_path(str(ROOT / "examples/gallery.py"))["main"](["--output", str(tmp_path / "a.png")])
    assert "a map in 4 colours" in titles
