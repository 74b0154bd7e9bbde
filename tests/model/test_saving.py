"""Saving, loading and attaching."""

import copy
import json
import random
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.model import saved
from dtnb.model.saved.schema import UNSAVED
from tests.export.waves import GROWERS, IDS, grown, wave
from tests.surveys import METHODS, random_frame

ARCHIVE = Path(__file__).with_name("saved")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tree.json"


def reloaded(tree, path):
    tree.save(path)
    return dtnb.load(path)


def rich_tree():
    """Weights, stakes, surrogates, a pruning sequence and a name."""
    survey = wave(0, 150).assign(w=np.random.default_rng(0).uniform(0.5, 2, 150))
    options = {"priors": "equal", "costs": {(1, 2): 3}, "loss": "brier", "missing": "surrogate", "max_depth": 2}
    return dtnb.cart(survey, "y", weight="w", **options).subtree(leaves=3).name(1, "<b>'); --\ud800"), survey


@pytest.mark.parametrize(("method", "options"), [*GROWERS, (dtnb.c45, {})], ids=[*IDS, "c45-share"])
def test_a_loaded_tree_is_the_tree(method, options, path):
    survey, later = wave(1, target="bool"), wave(2, later=True)
    tree = grown(method, options, survey)
    loaded, text = reloaded(tree, path), path.read_bytes()
    assert loaded == tree and loaded.model.info == tree.model.info
    pd.testing.assert_frame_equal(loaded.predict_proba(later), tree.predict_proba(later), check_exact=True)
    pd.testing.assert_series_equal(loaded.predict(later), tree.predict(later))
    pd.testing.assert_frame_equal(loaded.nodes, tree.nodes)
    assert loaded.to_svg() == tree.to_svg()
    attached = loaded.attach(survey)
    assert attached.collapse(0).grow() == tree.collapse(0).grow()
    attached.save(path)
    assert path.read_bytes() == text


@pytest.mark.parametrize("method", METHODS)
def test_default_trees_keep_their_tables(method, path):
    frame = random_frame(3)
    tree = method(frame, "y")
    loaded = reloaded(tree, path)
    for table in ("gains", "confusion", "rules", "importance", "pruning"):
        assert repr(getattr(loaded.attach(frame), table)()) == repr(getattr(tree, table)())
    assert loaded.attach(frame).risk(cv=True).estimate == tree.risk(cv=True).estimate
    for table in ("gains", "rules", "pruning"):
        assert repr(getattr(loaded, table)()) == repr(getattr(tree, table)())


def test_stakes_names_ids_and_the_pruning_sequence_are_kept(path):
    tree, survey = rich_tree()
    loaded = reloaded(tree, path)
    assert loaded == tree and loaded.model.names == {1: "<b>'); --\ud800"}
    assert loaded.subtree(leaves=4) == tree.subtree(leaves=4) != tree
    assert loaded.attach(survey).collapse(0).grow() == tree.collapse(0).grow()
    edited = tree.split(2, "income", at=[100, 900]).split(1, "select").collapse(2)
    assert reloaded(edited, path) == edited and dtnb.load(path).model.edited


def test_a_scale_target_is_kept_exactly_and_its_centre_is_no_one_s_answer(path):
    frame = random_frame(4, 301, "scale")
    tree = dtnb.cart(frame, "y")
    loaded = reloaded(tree, path)
    assert loaded.predict(frame).equals(tree.predict(frame))
    assert loaded.attach(frame.sample(frac=1, random_state=0)).grow() == tree.grow()
    assert json.loads(path.read_text())["centre"] not in frame.y.tolist()


def test_a_design_expected_rates_notices_and_new_labels_are_kept(path):
    frame = random_frame(12, 600).assign(psu=np.arange(600) // 15, stratum=np.arange(600) // 150)
    frame.loc[:19, "y"] = None
    survey = dtnb.Survey(frame).weighted(strata="stratum", cluster="psu").declare("spend", blank="Never shops")
    tree = dtnb.segment(survey, "y", leaves=4).relabel({"spend": "Monthly spend"})
    loaded = reloaded(tree, path)
    assert tree.model.info.notices and loaded.model.info == tree.model.info
    assert loaded.predict_proba(frame).equals(tree.predict_proba(frame)) and loaded.to_svg() == tree.to_svg()
    pd.testing.assert_frame_equal(loaded.gains().frame, tree.gains().frame)
    with pytest.raises(dtnb.Error, match="lacks its columns: 'stratum', 'psu'"):
        loaded.attach(frame.drop(columns="psu"))
    edits = [either.split(0, "spend", at=20) for either in (tree, loaded.attach(frame))]
    pd.testing.assert_frame_equal(*(edit.gains().frame for edit in edits))
    assert reloaded(edits[1], path).model.stated == {0}


def test_a_tree_is_never_saved_over_its_data(tmp_path):
    random_frame(13).to_csv(source := tmp_path / "wave.csv", index=False)
    tree, before = dtnb.cart(source, "y"), source.read_bytes()
    (tmp_path / "link.json").symlink_to(source)
    for either in (tree, reloaded(tree, tmp_path / "tree.json").attach(source)):
        for name, message in (("wave.csv", "came from"), ("link.json", "came from"), ("other.sav", "End the name")):
            with pytest.raises(dtnb.Error, match=message):
                either.save(tmp_path / name)
    assert source.read_bytes() == before


def test_scores_that_were_given_by_code_still_apply(path):
    survey = wave(0).declare("y", measure="ordinal")
    tree = dtnb.chaid(survey, "y", scores={1: 0, 2: 1, 3: 10})
    assert reloaded(tree, path).attach(survey).collapse(0).grow() == tree != dtnb.chaid(survey, "y")


def test_codes_keep_their_types(path):
    codes = [True, 2, "2", 2.5, 2**60 + 1]
    frame = pd.DataFrame({"x": pd.Categorical(codes * 10), "y": [True, False, True, False, True] * 10})
    model = reloaded(dtnb.cart(frame, "y", "x"), path).model
    assert sorted(map(repr, model.predictors[0].levels)) == sorted(map(repr, codes))
    assert repr(model.target.levels) == "(False, True)"


def test_every_field_of_a_variable_is_saved(path):
    rich_tree()[0].save(path)
    assert set(json.loads(path.read_text("utf-8"))["target"]) >= {f.name for f in fields(dtnb.Variable)} - {*UNSAVED}


@pytest.mark.parametrize("file", sorted(ARCHIVE.glob("*/*.json")), ids=lambda file: f"{file.parent.name}-{file.stem}")
def test_files_of_every_format_version_still_give_their_answers(file):
    """Beside the files are simulated rows, and what each tree predicted for them when it was saved."""
    tree, rows = dtnb.load(file), pd.read_csv(file.with_name("rows.csv"))
    assert tree.apply(rows).tolist() == rows[f"{file.stem} segment"].tolist()
    assert tree.predict(rows).tolist() == pytest.approx(rows[f"{file.stem} prediction"].tolist())
    assert tree.attach(rows).grow(levels=1).n_leaves >= tree.n_leaves


def test_version_1_s_words_and_defaults_are_migrated(path):
    document = json.loads((ARCHIVE / "v1" / "cart.json").read_bytes())
    document["origin"]["options"]["min_child"] = None
    document["predictors"][1]["set_aside"] = "looks like a weight"
    path.write_text(json.dumps({**document, "checksum": saved.checksum(document)}))
    tree = dtnb.load(path)
    assert (
        tree.model.predictors[1].set_aside.name == "WEIGHT" and tree.model.root.split.primary.statistics["improvement"]
    )
    assert tree.attach(pd.read_csv(ARCHIVE / "v1" / "rows.csv")).fit.method.least_child == 3
    assert reloaded(tree, path) == tree and json.loads(path.read_bytes())["version"] == 2


def test_the_present_version_is_in_the_archive():
    assert {file.stem for file in ARCHIVE.glob(f"v{saved.VERSION}/*.json")} >= {"cart", "chaid", "c45"}


# No rows.


def test_the_answers_of_an_unused_predictor_are_not_saved(path):
    frame = random_frame(5, 200).assign(employer=[f"Firm {i % 10}" for i in range(200)])
    tree = dtnb.cart(frame, "y", ["spend", "employer"], grow=False).split(0, "spend")
    loaded = reloaded(tree, path)
    assert "Firm" not in path.read_text()
    assert loaded.attach(frame).split(1, "employer") == tree.split(1, "employer")


@pytest.mark.parametrize("prune", [None, "cv"])
def test_addresses_are_not_saved_even_if_they_are_named_as_a_predictor(prune, path):
    frame = random_frame(5, 200).assign(email=[f"person{i}@example.org" for i in range(200)])
    tree = dtnb.cart(frame, "y", ["email", "spend"], prune=prune)
    assert reloaded(tree, path) == tree == dtnb.load(path).attach(frame)
    assert "person" not in path.read_text()


def test_pruned_nodes_of_a_few_cases_are_not_saved_but_regrown(path):
    frame = random_frame(6, target="scale")
    tree = dtnb.cart(frame, "y", min_child=1)
    loaded = reloaded(tree, path)
    assert tree.model.pruning.full.sums.n.min() == 1 and loaded.model.pruning.full.sums.n.min() >= min(
        5, tree.nodes.n.min()
    )
    assert loaded.pruning().frame.equals(tree.pruning().frame)
    most = int(loaded.model.pruning.full.is_leaf.sum())
    assert all(loaded.subtree(leaves) == tree.subtree(leaves) for leaves in range(1, most + 1))
    with pytest.raises(dtnb.Error, match="single out respondents"):
        loaded.subtree(leaves=200)
    assert loaded.attach(frame).subtree(leaves=200) == tree.subtree(leaves=200)


# Attaching.


def test_what_needs_rows_names_attach(path):
    with pytest.raises(dtnb.Error, match=r"tree\.attach\(data\)"):
        reloaded(dtnb.cart(random_frame(7), "y"), path).grow()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame[1:], "299 cases in node 0, where the tree has 300"),
        (lambda frame: frame.assign(y=frame.y[::-1].to_numpy()), "other values of 'y'"),
        (lambda frame: frame.assign(y=["maybe", *frame.y[1:]]), "has the answer 'maybe'"),
        (lambda frame: frame.assign(spend=frame.spend * 2), "not the data that the tree was grown on"),
        (lambda frame: frame.drop(columns="owner"), "no column 'owner'"),
        (lambda frame: frame.assign(rating=frame.rating.cat.as_unordered()), "'rating' was ordinal"),
    ],
)
def test_other_data_is_not_attached(change, message, path):
    frame = random_frame(8)
    loaded = reloaded(dtnb.cart(frame, "y", grow=False).split(0, "spend"), path)
    with pytest.raises(dtnb.Error, match=message):
        loaded.attach(change(frame))


def test_fold_ids_and_a_test_sample_are_asked_for_again(path):
    frame, folds, test = random_frame(9), np.arange(300) % 3, random_frame(10)
    tree = dtnb.cart(frame, "y", folds=folds)
    loaded = reloaded(tree, path)
    with pytest.raises(dtnb.Error, match=r"attach\(data, folds="):
        loaded.attach(frame).fit.method.fit()
    assert loaded.attach(frame, folds=folds).fit.method.fit().matches(tree.model)
    tree = dtnb.cart(frame, "y", prune="test", test=test)
    loaded = reloaded(tree, path)
    with pytest.raises(dtnb.Error, match="needs a test sample"):
        loaded.attach(frame).fit.method.fit()
    assert loaded.attach(frame, test=test).fit.method.fit().matches(tree.model)


# Damage.


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: b"", "not JSON"),
        (lambda text: text[: len(text) // 2], "not JSON"),
        (lambda text: b"\x80\x04pickle", "not JSON"),
        (lambda text: b"[" * 100_000, "not JSON"),
        (lambda text: b'{"name": "other"}', "no saved tree"),
        (lambda text: text.replace(b'"version": 2', b'"version": 3'), "version 3.*Upgrade"),
        (lambda text: text.replace(b'"cuts": [', b'"cuts": [1', 1), "checksum"),
        (
            lambda text: text.replace(b'"default": ', b'"default": 7', 1).replace(b"70", b"7"),
            r"nodes\[0\]\.split\.default",
        ),
    ],
)
def test_a_damaged_file_gets_a_clear_error(spoil, message, path):
    dtnb.cart(dtnb.example("cable_tv"), "NEWSCHAN").save(path)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(dtnb.Error, match=message):
        dtnb.load(path)


def test_what_is_no_file(tmp_path):
    for given in (tmp_path, tmp_path / "absent.json", None):
        with pytest.raises(dtnb.Error, match=r"Cannot read|needs the path"):
            dtnb.load(given)


def test_another_layout_is_no_damage(path):
    tree, _ = rich_tree()
    tree.save(path)
    path.write_text(json.dumps(json.loads(path.read_bytes()), indent=4, sort_keys=True), "utf-8-sig", newline="\r\n")
    assert dtnb.load(path) == tree


def test_a_changed_byte_never_gives_another_tree(path):
    tree, dice = rich_tree()[0], random.Random(0)
    tree.save(path)
    text, refused = path.read_bytes(), 0
    for at in dice.sample(range(len(text)), 200):
        path.write_bytes(text[:at] + dice.choice([b"", b"1", b"-", b'"', b"e", b"\xff"]) + text[at + 1 :])
        try:
            assert dtnb.load(path) == tree
        except dtnb.Error:
            refused += 1
    assert refused > 180


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


ODD = [
    None,
    True,
    -1,
    0,
    1,
    2,
    7,
    40_000,
    2**70,
    10**400,
    0.5,
    1e308,
    float("nan"),
    "",
    "scale",
    "by",
    [],
    {},
    [[]],
    [0],
]


@pytest.mark.parametrize("seed", range(3))
def test_a_changed_value_is_refused_or_safe_even_with_a_fitting_checksum(seed, path):
    trees = [rich_tree()[0], dtnb.c45(wave(0, 60), "y", max_depth=2), dtnb.cart(wave(0, 60, "scale"), "y", max_depth=2)]
    trees[seed].save(path)
    original, dice, later, outcomes = json.loads(path.read_bytes()), random.Random(seed), wave(1, 50, later=True), set()
    for _ in range(200):
        document = copy.deepcopy(original)
        holder, key = dice.choice(list(places(document)))
        holder[key] = dice.choice(ODD)
        if dice.random() < 0.2:
            del holder[key]
        path.write_text(json.dumps({**document, "checksum": saved.checksum(document)}))
        try:
            tree = dtnb.load(path)
            assert set(tree.apply(later)) <= {leaf.id for leaf in tree.model.leaves}
            assert tree.predict(later).notna().all() and tree.subtree(leaves=2).n_leaves <= 2
            outcomes.add("safe")
        except dtnb.Error:
            outcomes.add("refused")
    assert outcomes == {"safe", "refused"}


def test_a_failed_write_leaves_the_old_file_whole(path, monkeypatch):
    def disk_fills_up(file, contents):
        file.write_text("half")
        raise OSError(28, "No space left on device")

    tree = dtnb.cart(random_frame(11), "y")
    tree.save(path)
    monkeypatch.setattr(Path, "write_bytes", disk_fills_up)
    with pytest.raises(dtnb.Error, match="No space left"):
        tree.collapse(0).save(path)
    assert dtnb.load(path) == tree and list(path.parent.iterdir()) == [path]
