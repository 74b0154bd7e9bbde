"""The cable TV notebook runs on other files, and what it says of other simulations is true."""

import runpy

import dtnb
from dtnb.survey import bundled


def test_it_finds_the_same_segments_under_other_column_names(run, tmp_path):
    frame = dtnb.example("cable_tv").frame
    renamed = frame.set_axis([f"v{number}" for number in range(8)], axis=1).iloc[:, ::-1]
    dtnb.Survey(renamed).save(tmp_path / "renamed.sav")
    names = run("cable_tv", FILE=tmp_path / "renamed.sav", TARGET="v7")
    planted = dtnb.example("cable_tv_segments").frame.segment
    leaves = names["tree"].apply(renamed)
    assert len(set(zip(planted, leaves, strict=True))) == planted.nunique() == leaves.nunique() == 4
    assert names["builder"].tree.nodes.variable[0] == "v2"


def test_it_runs_on_a_file_with_no_labels(run, tmp_path):
    dtnb.example("cable_tv").codes.rename(columns={"NEWSCHAN": "Newchan"}).to_csv(tmp_path / "bare.csv", index=False)
    names = run("cable_tv", FILE=tmp_path / "bare.csv", TARGET="Newchan")
    assert names["tree"].gains(names["yes"]).frame.n.tolist() == [117, 86, 76, 163]


def test_it_runs_on_another_spss_file(run, shared):
    names = run("cable_tv", FILE=shared / "reference" / "spss" / "credit.sav", TARGET="Valoración_credito")
    assert (names["yes"], names["tree"].nodes.n[0]) == ("Bueno", 2464)
    assert names["regression"].model.target.name == "Edad"


def test_how_often_the_planted_segments_are_recovered():
    script = runpy.run_path(bundled("data") / "scripts" / "cable_tv.py")
    stopping = {"min_improvement": 0.003, "min_parent": 25, "min_child": 10, "small_child": "stop"}

    def recovers(seed, **options):
        frame = script["simulate"](seed)
        planted = script["planted"](frame.AGE, frame.EDUCATE, frame.TVDAY).segment
        tree = dtnb.cart(dtnb.Survey(frame).declare("INC", missing=[9]), "NEWSCHAN", **options)
        return tree.n_leaves == len(set(zip(planted, tree.apply(frame), strict=True))) == 4

    assert 65 <= sum(map(recovers, range(100))) <= 75
    assert sum(recovers(seed, **stopping, loss="cost", se=1) for seed in range(100)) < 10
