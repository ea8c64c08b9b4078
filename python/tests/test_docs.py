"""The snippets in the README, the manual and the docstrings run as written."""

import doctest
import inspect
import re
import runpy
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.io

import poise
from poise.cli import main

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


def write_the_files_that_commands_name():
    def block(page, kind):
        return re.search(rf"```{kind}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]

    forecasts = re.sub(r" +<-.*", "", block("docs/combine.md", "text"))
    texts = {
        "load.csv": forecasts,
        "today.csv": forecasts,
        "problem.json": block("docs/continuous.md", "json"),
        "M.csv": "2,1\n1,2\n",
        "q.csv": "-1\n3\n",
        "my-game.efg": 'EFG 2 R "" { "a" "b" } ""\np "" 1 1 "" { "l" "r" } 0\n'
        't "" 1 "" { 1 -1 }\nt "" 2 "" { 2 -2 }\n',
        "SiouxFalls_net.tntp": "1 2 100 1 1 0.15 4 ;\n",
        "SiouxFalls_trips.tntp": "Origin 1\n2 : 50;\n",
    }
    for name, text in texts.items():
        Path(name).write_text(text)
    np.save("large.npy", np.eye(3))
    scipy.io.mmwrite("Mq.mtx", np.array([[2.0, 1, -1], [1, 2, 3]]))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_the_files_that_commands_name()
    # test_executors.py starts a cluster of its own, in place of the reader's.
    threads = "concurrent.futures:ThreadPoolExecutor"
    text = re.sub(r"tcp://[\d.:]+|my_cluster:executor", threads, page.read_text())
    for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL):
        for line in re.findall(r"^poise (.*)", block, re.MULTILINE):
            assert main(shlex.split(line, comments=True)) == 0, line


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
    drawn, kept = (
        path.read_text() for path in (tmp_path / "drawn.svg", ROOT / "docs/settling.svg")
    )
    assert f"equilibrium {settled.x:.6f}" in kept and drawn.count("<use") == kept.count("<use")


def test_docstrings():
    for name in poise.__all__:
        getattr(poise, name)
    modules = [m for name, m in list(sys.modules.items()) if name.split(".")[0] == poise.__name__]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0
