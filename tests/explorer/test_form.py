"""Starting from a survey."""

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.methods import registry
from tests.explorer.clicking import Page, press, replayed, send
from tests.surveys import METHODS, random_frame


@pytest.mark.parametrize("grow", METHODS)
def test_every_method_is_offered_and_grows_its_default_tree(cable, grow):
    builder = dtnb.explore(cable)
    assert [message["value"] for message in Page(builder).messages["method"]] == list(registry.METHODS)
    press(builder, "target", "NEWSCHAN")
    press(builder, "method", grow.__name__)
    assert press(builder, "start") == ""
    assert builder.code == f'import dtnb\ntree = dtnb.{grow.__name__}(survey, "NEWSCHAN")\ntree'
    assert builder.tree == grow(cable, "NEWSCHAN")


@pytest.mark.parametrize("holdout", [0, 0.3])
@pytest.mark.parametrize("role", ["weight", "frequency"])
def test_the_code_repeats_every_choice_and_the_edits_after_it(role, holdout):
    frame = random_frame(0).assign(k=np.random.default_rng(0).integers(1, 4, 300))
    builder = dtnb.explore(frame)
    for action, value in [("target", "y"), ("holdout", holdout), ("automatic", "no")]:
        press(builder, action, value)
    press(builder, "role", "k", key=role)
    send(builder, {"do": "tick", "key": "spend", "value": False})
    press(builder, "start")
    assert builder.tree.n_leaves == 1
    press(builder, "grow", 1)
    model = builder.tree.model
    assert [variable.name for variable in model.predictors] == ["region", "owner", "rating", "age"]
    assert getattr(model.info, role) == "k"
    assert ("data" in Page(builder).messages) == bool(holdout)
    assert replayed(builder, frame=frame) == builder.tree


def test_a_file_is_read_and_the_surveys_weight_can_be_turned_off(tmp_path):
    weights = np.random.default_rng(0).uniform(0.2, 3, 300)
    dtnb.Survey(random_frame(0).assign(w=weights), weight="w").save(tmp_path / "it's.sav")
    builder = dtnb.explore(tmp_path / "it's.sav")
    press(builder, "target", "y")
    for weight in ("w", ""):
        press(builder, "open-form" if builder.session.has_tree else "show")
        press(builder, "role", weight, key="weight")
        press(builder, "start")
        assert builder.tree.model.info.weight == (weight or False)
        assert replayed(builder) == builder.tree


def test_a_whole_number_weight_has_to_be_explained():
    plain = dtnb.Survey(random_frame(0).assign(k=np.arange(300) % 3 + 1))
    survey = dtnb.Survey.of(map(plain.column, plain), weight_by="k")
    builder = dtnb.explore(survey)
    press(builder, "target", "y")
    assert "a weight or a frequency" in press(builder, "start")
    press(builder, "role", "k", key="frequency")
    press(builder, "start")
    assert builder.tree.nodes.n[0] == 600
    assert replayed(builder, survey=survey) == builder.tree


def test_what_cannot_be_grown_is_refused_in_the_form(cable):
    builder = dtnb.explore(cable, lang="zh")
    assert press(builder, "start") == "请先选择目标变量。"
    press(builder, "target", "AGE")
    press(builder, "method", "id3")
    assert "请另选“方法”" in press(builder, "start")
    press(builder, "tick-none", found=cable.names)
    assert press(builder, "start") == "请至少勾选一个预测变量。"
    assert "start" in Page(builder).messages
    with pytest.raises(dtnb.Error, match="no tree yet"):
        _ = builder.tree


def test_the_default_is_segment_with_leaves_exclusions_and_a_design(cable):
    survey = cable.assign(area=cable.index % 4, school=cable.index % 40)
    builder = dtnb.explore(survey)
    clicks = [("target", "NEWSCHAN"), ("limit", 3, "leaves"), ("role", "area", "strata"), ("role", "school", "cluster")]
    for click in clicks:
        press(builder, *click)
    assert "whole number" in press(builder, "limit", "2.5", "max_depth")
    press(builder, "tick-none", found=["ORGS"])
    assert press(builder, "start") == ""
    call = 'dtnb.segment(survey.weighted(strata="area", cluster="school"), "NEWSCHAN", exclude=["ORGS"], leaves=3)'
    assert "".join(call.split())[:-1] in "".join(builder.code.split())
    assert builder.tree.n_leaves == 3 and replayed(builder, survey=survey) == builder.tree


def test_what_the_target_was_made_from_is_unticked_and_stays_out_of_a_list_of_predictors(cable):
    builder = dtnb.explore(cable.recode("AGE", {"Young": [(0, 40)]}, others="Old", into="band"))
    press(builder, "target", "band")
    assert "Age follows from the target" in " ".join(Page(builder).text.split())
    press(builder, "tick-none", found=["EDUCATE", "GENDER", "TVDAY", "ORGS", "CHILDS"])
    press(builder, "start")
    assert 'dtnb.segment(survey, "band", ["INC", "NEWSCHAN"])' in builder.code


def test_a_weight_that_is_turned_off_is_no_predictor_unless_it_is_ticked():
    frame = random_frame(0).assign(k=np.random.default_rng(0).uniform(0.2, 3, 300))
    builder = dtnb.explore(dtnb.Survey(frame, weight="k"))
    for click in [("target", "y"), ("role", "", "weight"), ("start",)]:
        press(builder, *click)
    assert [variable.name for variable in builder.tree.model.predictors] == builder.session.form.predictors


def test_a_chinese_questionnaire_gets_a_chinese_builder():
    frame = pd.DataFrame({"您的性别": ["男", "女"] * 20, "是否满意": ["满意", "不满意"] * 20})
    assert "开始" in Page(dtnb.explore(frame)).text and "Start" in Page(dtnb.explore(frame, lang="en")).text
    assert "撤销" in Page(dtnb.explore(dtnb.cart(frame, "是否满意"))).text
