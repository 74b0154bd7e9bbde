import random

import pandas as pd
import pyreadstat
import pytest

import dtnb
from dtnb.survey.infer.ordering import scale_order
from dtnb.survey.infer.wording import is_non_answer

SCALES = """
Strongly disagree|Disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Agree|Strongly agree
Disagree strongly|Disagree a little|Agree a little|Agree strongly
Disagree|Agree
Very dissatisfied|Dissatisfied|Neutral|Satisfied|Very satisfied
Very dissatisfied|Dissatisfied|Neutral
Very unhappy|Unhappy|Happy
Not at all important|Slightly important|Moderately important|Very important|Extremely important
Not likely at all|Not too likely|Somewhat likely|Very likely
Not too happy|Pretty happy|Very happy
Strongly oppose|Somewhat oppose|Somewhat favor|Strongly favor
Very difficult|Difficult|Easy|Very easy
Never|Rarely|Sometimes|Often|Always
Never|Less than once a month|Monthly|Weekly|Daily
Poor|Fair|Good|Very good|Excellent
low|medium|high
Definitely not|Probably not|Might or might not|Probably yes|Definitely yes
非常不满意|不满意|一般|满意|非常满意
很不满意|不太满意|比较满意|很满意
完全不同意|比较不同意|中立|比较同意|完全同意
非常反对|反对|赞成|非常赞成
从不|很少|有时|经常|总是
小学|初中|高中|大专|本科|硕士
A. 很差|B. 较差|C. 一般|D. 较好
Under 18|18-24|25 - 34|35 to 44|45–64|65+
Less than $10,000|$10,000 - $49,999|$50,000-$99,999|$100,000 or more
<$25k|$25-50k|$50k-100k|>$100k
None|1|2|3 or more
0|1-2|3-5|More than 5
Less than 6 months|6 months to 1 year|1-2 years|Over 2 years
Less than 1 hour a day|1-2 hours a day|More than 2 hours a day
1 - Very poor|2|3|4|5 - Excellent
1st|2nd|3rd
18岁以下|18~25岁|26～30岁|60岁以上
3000元以下|3000-8000元|8000-1万元|1-2万元|2万元以上
不到半年|半年-1年|1-3年|3年以上
(1) Tense|(2)|(3)|(4)|(5) Calm
On odd days (1)|At weekends (2)|Whenever I can (3)
非常负面|比较负面|中立|比较正向|非常正向
几乎不使用|每周1-3次|每周4-6次|每天1-2次|每天3次以上
不重要|不太重要|中等|比较重要|重要
B.18~24岁|C.25~30岁|D.31~40岁
LT High school|High school|Junior college|Bachelor|Graduate
No, not rude at all|Yes, somewhat rude|Yes, very rude
Never|Every few months|Every 2 weeks|Weekly|Twice a day
Mauvais / Bad|Bon / Good|Très bon / Very good
😠 Very unhappy|🙁 Unhappy|🙂 Happy
Nicht wichtig|Weniger wichtig|Eher wichtig|Wichtig|Sehr wichtig
Stimme überhaupt nicht zu|Stimme eher nicht zu|Teils/teils|Stimme eher zu|Stimme voll und ganz zu
Nie|Selten|Manchmal|Häufig|Immer
Seltener|Einmal im Monat|Einmal pro Woche|Mehrmals pro Woche|Täglich
Unter 1.000 €|1.000 bis 2.500 €|Über 2.500 €
Totalmente en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo|Muy de acuerdo
Muy insatisfecho/a|Insatisfecho/a|Satisfecho/a|Muy satisfecho/a
Nada importante|Poco importante|Bastante importante|Muy importante
Nunca|Casi nunca|A veces|Casi siempre|Siempre
Menos de 18 años|De 18 a 30 años|Más de 30 años
Pas du tout d'accord|Plutôt pas d'accord|Plutôt d'accord|Tout à fait d’accord
Très insatisfait(e)|Peu satisfait(e)|Assez satisfait(e)|Très satisfait(e)
Jamais|Moins d'une fois par mois|Une fois par semaine|Plusieurs fois par semaine|Tous les jours
Discordo totalmente|Discordo parcialmente|Nem concordo nem discordo|Concordo parcialmente|Concordo totalmente
Péssimo|Ruim|Regular|Bom|Ótimo
Nunca|Raramente|Às vezes|Frequentemente|Sempre
全くそう思わない|あまりそう思わない|どちらともいえない|ややそう思う|とてもそう思う
非常に不満|やや不満|普通|やや満足|非常に満足
全く重要ではない|あまり重要ではない|やや重要である|非常に重要である
年に1回|月に1回|週に2〜3回|ほぼ毎日|毎日
20歳未満|20〜29歳|30〜39歳|40歳以上
"""
NO_SCALES = """
Yes|No
Male|Female
Employed|Unemployed
North|South|East
Region 1|Region 2|Region 3
Agree|Disagree|Bananas
Single|Married|Other
18-30|25-40
01|02|10
Channel 4|Channel 5|Sky 1
Apple TV+ 4K|Over the air 2
男|女
"""


@pytest.mark.parametrize("scale", SCALES.strip().splitlines())
def test_scales_are_put_in_order(scale):
    answers = scale.split("|")
    shuffled = random.Random(0).sample(answers, len(answers))
    assert [shuffled[position] for position in scale_order(shuffled)] == answers


@pytest.mark.parametrize("answers", NO_SCALES.strip().splitlines())
def test_other_answers_have_no_order(answers):
    assert scale_order(answers.split("|")) is None


@pytest.mark.parametrize(
    "label",
    [
        "Don’t know",
        "DK/Refused",
        "Don't know/Refused (VOL.)",
        "(DO NOT READ) Refused",
        "99. Refused",
        "-9. Refused",
        "N/A",
        "Not applicable",
        "Prefer not to say",
        "Don't know, no answer",
        "Does not apply",
        "不知道",
        "拒绝回答",
        "不适用",
        "不知道/拒答",
        "(跳过)",
    ],
)
def test_non_answers(label):
    assert is_non_answer(label)


@pytest.mark.parametrize(
    "label", ["No", "None", "Never", "Neutral", "Refused a loan", "Don't know how to swim", "不满意", ""]
)
def test_answers(label):
    assert not is_non_answer(label)


AGREE = {1: "Strongly agree", 2: "Agree", 3: "Disagree", 4: "Strongly disagree", 9: "Don't know/Refused"}


@pytest.mark.parametrize(
    ("stated", "codes", "labels", "measure", "levels", "missing"),
    [
        ("nominal", [1, 2, 3, 4, 9], AGREE, "ordinal", (1, 2, 3, 4), (9,)),
        ("scale", [1, 2, 3, 4, 9], AGREE, "ordinal", (1, 2, 3, 4), (9,)),
        ("unknown", [1, 2, 3], {1: "High", 2: "Low", 3: "Medium"}, "ordinal", (2, 3, 1), ()),
        ("nominal", [1, 2, 3], {1: "Disagree", 2: "Not sure", 3: "Agree"}, "ordinal", (1, 2, 3), ()),
        ("scale", [1, 2, 9], {1: "Bus", 2: "Car", 9: "Don't know"}, "nominal", (1, 2, 9), ()),
        ("nominal", [*range(18, 98), 99], {97: "97 or older", 99: "Refused"}, "scale", (), (99,)),
        ("scale", [*range(18, 98), 99], {99: "拒答"}, "scale", (), (99,)),
        ("nominal", [1, 2, 3, 4, 5], {1: "Left", 5: "Right"}, "ordinal", (1, 2, 3, 4, 5), ()),
        ("scale", [1, 2, 3, 4, 5], {1: "Left", 5: "Right"}, "scale", (), ()),
        ("scale", [0, 10], {0: "Left", 10: "Right"}, "nominal", (0, 10), ()),
        ("scale", [1, 2, 3], {1: "1", 2: "2", 3: "3"}, "scale", (), ()),
        ("nominal", [1, 2, 3], {}, "nominal", (1, 2, 3), ()),
    ],
)
def test_measures_of_a_poll_that_nobody_curated(tmp_path, stated, codes, labels, measure, levels, missing):
    path = tmp_path / "poll.sav"
    pyreadstat.write_sav(
        pd.DataFrame({"q": codes}), path, variable_value_labels={"q": labels}, variable_measure={"q": stated}
    )
    survey = dtnb.read(path)
    assert (survey["q"].measure, survey["q"].levels, survey["q"].missing) == (measure, levels, missing)
    notes = survey.codebook().frame.loc["q", "notes"]
    assert ("Measure inferred" in notes, "Non-answers inferred" in notes) == (measure != stated, bool(missing))
    assert survey.declare("q", missing=[]).frame["q"].notna().all()


@pytest.mark.parametrize(
    ("steps", "odd"),
    [
        ("Under 25|25-34|35-44|45-54|55+", "I'd rather keep that to myself"),
        ("2-10|11-50|51-200|201-1000|More than 1000", "Only me"),
        ("Strongly disagree|Disagree|Neutral|Agree|Strongly agree", "I pay in cash"),
        ("Nie|Selten|Manchmal|Oft|Immer", "Habe kein Auto"),
    ],
)
def test_an_odd_answer_stands_beside_the_steps(read_text, steps, odd):
    answers = (*steps.split("|"), odd)
    variable = read_text("q;n\n" + "".join(f"{answer};1\n" for answer in sorted(answers * 9)))["q"]
    assert (variable.measure, variable.levels, variable.off_scale) == ("ordinal", answers, (odd,))
