"""The manual says what the product does."""

import ast
import re
import shutil
import string
from pathlib import Path

import pytest

import dtnb
from dtnb.text.words import chinese

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), namespace)
    assert namespace["dtnb"] is dtnb


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    links = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_public_names_have_an_example_and_a_line_in_the_reference():
    reference = (ROOT / "docs/api.md").read_text("utf-8")
    public = {name: getattr(dtnb, name) for name in dtnb.__all__}
    public |= {name: getattr(dtnb.Tree, name) for name in dir(dtnb.Tree) if not name.startswith("_")}
    assert [name for name, thing in public.items() if ">>>" not in (thing.__doc__ or "")] == []
    assert [name for name in public if not re.search(rf"[`.]{name}\b", reference)] == []


def test_every_phrase_has_a_translation_with_the_same_facts():
    def facts(phrase):
        return {name for _, name, _, _ in string.Formatter().parse(phrase) if name}

    calls = (node for path in ROOT.glob("dtnb/**/*.py") for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    said = [call.args[0] for call in calls if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "say"]
    phrases = {phrase.value for phrase in said if isinstance(phrase, ast.Constant)}
    assert len(phrases) > 100 and phrases - set(chinese()) == set()
    assert [phrase for phrase, text in chinese().items() if not facts(text) <= facts(phrase)] == []
