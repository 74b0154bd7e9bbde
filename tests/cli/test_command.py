"""The `dtnb` command, as it is typed."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyterlab.labapp import LabApp
from nbclient import NotebookClient

import dtnb
from dtnb.cli import main
from dtnb.survey import bundled

CABLE = ["wave.sav", "--target", "NEWSCHAN"]


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_survey(tmp_path, monkeypatch):
    shutil.copy(bundled("data") / "cable_tv.sav", tmp_path / "wave.sav")
    monkeypatch.chdir(tmp_path)


def run_here(path):
    """Run a notebook's cells in this process, and give the names that they set."""
    names = {}
    exec("\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"), names)
    return names


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "dtnb", "report", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--frequency" in done.stdout and "dtnb.cli" in done.stderr and "numpy" not in done.stderr


@pytest.mark.parametrize("command", [[], ["new"], ["report"], ["lab"]])
def test_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([*command, "--help"])
    assert capsys.readouterr().out.startswith(" ".join(["usage: dtnb", *command]))


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "required: command"),
        ("report wave.sav", "--target"),
        ("report wav.sav -t NEWSCHAN", "Did you mean 'wave.sav'?"),
        ("new wave.sav -t newschn", "Did you mean 'NEWSCHAN'?"),
        ("new wave.sav -t NEWSCHAN --focus Yse", "Did you mean 'Yes'?"),
        ("new wave.sav -t NEWSCHAN --predictors AGE EGA", "'EGA'"),
        ("new wave.sav -t AGE --method id3", "scale"),
        ("new wave.sav -t NEWSCHAN -o wave.sav", ".ipynb"),
        ("new wave.sav -t NEWSCHAN -o absent/n.ipynb", "Cannot write"),
        ("report wave.sav -t NEWSCHAN --method oak", "invalid choice"),
        ("report wave.sav -t NEWSCHAN --wieght w", "unrecognized arguments"),
        ("report wave.sav -t NEWSCHAN --weight w", "no weight column 'w'"),
        ("report wave.sav -t NEWSCHAN --weight AGE --unweighted", "Leave one out"),
        ("report wave.sav -t NEWSCHAN -o r.pdf", ".html"),
        ("lab --copy-only --prot 1", "unrecognized arguments"),
        ("report wave.sav -t NEWSCHAN --method chaid --leaves 3", "chaid takes no --leaves"),
        ("lab wave.ipynb", "Cannot open the notebook"),
        ("lab wave.sav", "Cannot make the folder"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(typed, message, capsys):
    assert main(typed.split()) == 2
    out, err = capsys.readouterr()
    assert not out and err.startswith("dtnb: ") and err.count("\n") == 1 and message in err
    assert [path.name for path in Path().iterdir()] == ["wave.sav"]


def test_report_takes_a_design_exclusions_leaves_and_several_answers_in_focus(capsys):
    survey = dtnb.read("wave.sav")
    survey.assign(area=survey.index % 4, school=survey.index % 40).save("design.sav")
    typed = "--strata area --cluster school --exclude TV* ORGS --leaves 3 --focus 5 --focus 6"
    assert main(["report", "design.sav", "-t", "household income", *typed.split()]) == 0
    survey = dtnb.read("design.sav").weighted(strata="area", cluster="school")
    dtnb.segment(survey, "INC", exclude=["TV*", "ORGS"], leaves=3).report("same.html", [5, 6])
    assert Path("design_report.html").read_bytes() == Path("same.html").read_bytes()

    assert main(["new", "design.sav", "-t", "household income", *typed.split()]) == 0
    names = run_here("design.ipynb")
    assert names["TARGET"] == "INC" and names["tree"].n_leaves == 3 and names["tree"].model.info.design.strata == "area"
    assert not {"TVDAY", "ORGS"} & {variable.name for variable in names["tree"].model.predictors}


def test_report_writes_a_document_and_a_deck_from_a_template():
    for typed in ("client.docx", "house.pptx", "client.pptx --template house.pptx"):
        assert main(["report", *CABLE, "-o", *typed.split()]) == 0
    assert "word/document.xml" in zipfile.ZipFile("client.docx").namelist()
    assert "ppt/presentation.xml" in zipfile.ZipFile("client.pptx").namelist()
    assert main(["report", *CABLE, "-o", "house.pptx", "--template", "house.pptx"]) == 2


def test_a_test_file_with_other_answers_is_refused_unless_they_are_to_be_missing(capsys):
    dtnb.read("wave.sav").frame.assign(GENDER=["M", "F"] * 221).to_csv("later.csv", index=False)
    typed = ["report", *CABLE, "--predictors", "GENDER", "--leaves", "2", "--test", "later.csv"]
    assert main(typed) == 2 and "--unseen missing" in capsys.readouterr().err
    assert main([*typed, "--unseen", "missing"]) == 0


def test_a_sheet_is_chosen_in_a_workbook_of_several():
    frame = dtnb.read("wave.sav").frame
    with pd.ExcelWriter("waves.xlsx") as book:
        frame[:200].to_excel(book, sheet_name="First", index=False)
        frame[200:].to_excel(book, sheet_name="Second", index=False)
    assert main(["new", "waves.xlsx", "-t", "NEWSCHAN"]) == 2
    assert main(["new", "waves.xlsx", "-t", "NEWSCHAN", "--sheet", "Second"]) == 0
    assert run_here("waves.ipynb")["tree"].nodes.n[0] == 242


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"dtnb {dtnb.__version__}\n"


def test_a_mistake_in_the_test_file_names_that_file(capsys):
    dtnb.read("wave.sav").frame.drop(columns="AGE").to_csv("later.csv", index=False)
    assert main(["report", *CABLE, "--test", "later.csv"]) == 2
    assert re.search("later.csv.*'AGE'", capsys.readouterr().err)


def test_unweighted_holds_for_the_test_file_too():
    survey = dtnb.read("wave.sav")
    survey.assign(w=survey.frame.AGE / 7).weighted("w").save("weighted.sav")
    assert dtnb.read("weighted.sav").weight == "w"
    assert main(["report", "weighted.sav", "-t", "NEWSCHAN", "--test", "weighted.sav", "--unweighted"]) == 0
    assert "weighted by" not in Path("weighted_report.html").read_text("utf-8")


def test_findings_are_printed_where_the_output_has_no_chinese(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(printed := io.BytesIO(), "cp1252", write_through=True))
    assert main(["report", *CABLE, "--lang", "zh"]) == 0
    assert b"41%" in printed.getvalue()


def test_report_takes_the_options(capsys):
    options = ["--method", "CHAID", "--predictors", "AGE", "--weight", "EDUCATE", "--focus", "0", "--lang", "zh"]
    assert main(["report", *CABLE, *options]) == 0
    tree = dtnb.chaid("wave.sav", "NEWSCHAN", ["AGE"], weight="EDUCATE")
    assert tree.report("same.html", "No", lang="zh").findings[2].claim in capsys.readouterr().out
    assert Path("wave_report.html").read_bytes() == Path("same.html").read_bytes()


@pytest.mark.parametrize("source", [["wave.xlsx"], ["wave.sav", "--test", "wave.xlsx"]])
def test_report_never_overwrites_its_data(source, capsys):
    dtnb.read("wave.sav").save("wave.xlsx")
    before = Path("wave.xlsx").read_bytes()
    Path("link.xlsx").symlink_to("wave.xlsx")
    for output in ("./wave.xlsx", "link.xlsx"):
        assert main(["report", *source, "-t", "NEWSCHAN", "-o", output]) == 2
        assert "the file that the data came from" in capsys.readouterr().err
    assert Path("wave.xlsx").read_bytes() == before


def test_new_is_the_starter_notebook_with_other_settings_and_never_overwrites():
    assert main(["new", *CABLE]) == 0
    made, starter = (nbformat.read(path, 4) for path in ("wave.ipynb", bundled("notebooks") / "your_survey.ipynb"))
    nbformat.validate(made)
    changed = [a.metadata.tags for a, b in zip(made.cells, starter.cells, strict=True) if a.source != b.source]
    assert changed == [["opening"], ["settings"]] and not any(cell.get("outputs") for cell in made.cells)
    Path("wave.ipynb").write_text("my work")
    assert main(["new", *CABLE]) == 2 and Path("wave.ipynb").read_text() == "my work"


def test_new_keeps_awkward_names_as_text():
    target, file = "<b>$y$ \\1  # '\"", "it's 问卷.csv"
    pd.DataFrame({"x": list("ab") * 3, target: [1, 0, 1, 0, 0, 1], "n": [30, 40, 5, 9, 7, 6]}).to_csv(file, index=False)
    target = dtnb.read(file).names[1]
    assert main(["new", file, "-t", target, "--frequency", "n", "--focus", "0", "--lang", "zh", "-o", "n.ipynb"]) == 0
    names = run_here("n.ipynb")
    assert (names["TARGET"], names["FOCUS"], names["tree"].nodes.n[0]) == (target, 0, 97)
    assert not [mark for mark in ("<b>", "$") if mark in nbformat.read("n.ipynb", 4).cells[0].source]


@pytest.mark.parametrize(
    ("file", "target"),
    [
        ("reference/spss/credit.sav", "Valoración_credito"),
        ("reference/spss/car.sav", "coche"),
        ("reference/spss/drug.csv", "Drug"),
        ("files/exports/surveymonkey_starwars.csv", "Which character shot first?"),
    ],
)
def test_a_new_notebook_runs_unedited(shared, file, target):
    Path("work").mkdir()
    assert main(["new", str(shared / file), "--target", target, "-o", "work/n.ipynb"]) == 0
    ran = NotebookClient(nbformat.read("work/n.ipynb", 4), resources={"metadata": {"path": "work"}}).execute()
    outputs = [output for cell in ran.cells for output in cell.get("outputs", ())]
    assert len(outputs) >= 9 and not [output for output in outputs if output.output_type == "stream"]
    assert "divided first by" in Path("work/n_report.html").read_text("utf-8")


def test_lab_copies_what_is_absent_and_nothing_else():
    assert main(["lab", "my/studies", "--copy-only"]) == 0
    Path("my/studies/notebooks/tour.ipynb").write_text("my work")
    Path("my/studies/data/cable_tv.sav").unlink()
    assert main(["lab", "--copy-only", "my/studies"]) == 0
    assert Path("my/studies/notebooks/tour.ipynb").read_text() == "my work"
    assert Path("my/studies/data/cable_tv.sav").read_bytes() == Path("wave.sav").read_bytes()


@pytest.fixture
def launches(monkeypatch):
    """For each start of JupyterLab: its root, its first page, its other options, its Python, and the warmings."""
    started, warmed = [], []

    def launch(arguments):
        (root, url), python = (text.partition("=")[2] for text in arguments[:2]), KernelSpecManager()
        started.append((Path(root), url, arguments[2:], python.get_kernel_spec("python3").argv[0], len(warmed)))

    Path("theirs/kernels/python3").mkdir(parents=True)  # a kernel of the same name that is another Python
    Path("theirs/kernels/python3/kernel.json").write_text(json.dumps({"argv": ["other"], "display_name": "Other"}))
    monkeypatch.setitem(os.environ, "JUPYTER_PATH", str(Path("theirs").resolve()))
    monkeypatch.setattr(LabApp, "launch_instance", launch)
    monkeypatch.setattr("dtnb.cli.jupyter.warm_cache", lambda: warmed.append(True))
    return started


@pytest.mark.parametrize(("typed", "folder"), [("lab --port 9000", "dtnb-studies"), ("lab here --port 9000", "here")])
def test_lab_warms_the_cache_and_opens_the_index_on_this_python(typed, folder, launches):
    assert main(typed.split()) == 0
    index = "/lab/tree/notebooks/index.ipynb"
    assert launches == [(Path(folder).resolve(), index, ["--port", "9000"], sys.executable, 1)]
    assert Path(folder, "notebooks/index.ipynb").is_file()


def test_one_command_goes_from_a_file_to_its_open_notebook(launches):
    assert main(["new", *CABLE, "-o", "问卷 #1.ipynb", "--open", "--", "--port", "9000"]) == 0
    assert main(["lab", "问卷 #1.ipynb", "--port", "9000"]) == 0
    opened = (Path.cwd(), "/lab/tree/%E9%97%AE%E5%8D%B7%20%231.ipynb", ["--port", "9000"], sys.executable)
    assert [launch[:4] for launch in launches] == [opened, opened]


def test_plain_lab_lists_what_new_wrote(launches):
    assert main(["new", *CABLE]) == main(["lab"]) == 0
    assert launches[0][:2] == (Path.cwd(), "/lab/tree/dtnb-studies/notebooks/index.ipynb?file-browser-path=/")


def test_the_index_links_every_notebook():
    folder = bundled("notebooks")
    index = (folder / "index.ipynb").read_text("utf-8")
    assert [path.name for path in folder.glob("*.ipynb") if f"]({path.name})" not in index] == ["index.ipynb"]


@pytest.mark.parametrize(
    ("typed", "limit"), [("--max-depth 1", {"max_depth": 1}), ("--min-child .3", {"min_child": 0.3})]
)
def test_report_takes_size_limits(typed, limit, capsys):
    main(["report", *CABLE, *typed.split()])
    limited, whole = (dtnb.segment("wave.sav", "NEWSCHAN", **options) for options in (limit, {}))
    assert limited.n_leaves < whole.n_leaves
    assert capsys.readouterr().out.strip() == str(limited.report("wave_report.html"))
