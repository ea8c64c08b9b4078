"""The Python in the README, the manual and the docstrings runs as written."""

import doctest
import inspect
import re
import runpy
import sys
from pathlib import Path

import pytest

import poise

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_snippets_run_and_its_links_resolve(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text()
    names = {}
    for snippet in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(snippet, names)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target


def headings(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_find_their_headings(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text()):
        assert heading in headings(page.parent / (target or page.name)), (target, heading)


def test_the_reference_has_every_public_name():
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs/reference.md").read_text()))
    assert set(poise.__all__) <= listed


def test_the_references_signatures_are_the_functions_own():
    block = re.search(r"```text\n(.*?)```", (ROOT / "docs/reference.md").read_text(), re.DOTALL)[1]
    for shown in block.split("\n\n"):
        name = shown.partition("(")[0]
        typed = inspect.signature(getattr(poise, name)).parameters.values()
        bare = inspect.Signature([one.replace(annotation=one.empty) for one in typed])
        assert " ".join(shown.split()) == f"{name}{bare}"


def test_the_readmes_picture_is_drawn_by_its_example(tmp_path):
    example = runpy.run_path(str(ROOT / "examples/settling.py"))
    plain, _ = example["deployed_prices"]("greedy")
    _, settled = example["deployed_prices"]("auto")
    assert abs(plain[-1] - plain[-2]) > 25 and settled.converged
    example["draw"](tmp_path / "drawn.svg")
    for picture in (tmp_path / "drawn.svg", ROOT / "docs/settling.svg"):
        assert f"equilibrium {settled.x:.6f}" in picture.read_text()


def test_docstrings():
    for name in poise.__all__:
        getattr(poise, name)
    modules = [m for name, m in list(sys.modules.items()) if name.split(".")[0] == poise.__name__]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0
