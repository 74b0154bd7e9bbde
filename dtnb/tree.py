"""`Tree`: the face that users see. It only hands work to lower layers, which it imports when they are needed."""

import importlib
from collections.abc import Collection, Mapping, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal, Self

import pandas as pd

from dtnb.analysis.evaluation import Evaluation
from dtnb.analysis.gains import Aim, Amounts
from dtnb.display import phrases
from dtnb.display.picture import Picture, draw
from dtnb.display.picture.options import MAX_LEAVES
from dtnb.editing import attaching, edits, history
from dtnb.engine.lazy import is_lazy
from dtnb.errors import check_choice, check_number, spellchecked
from dtnb.files import PathLike
from dtnb.methods.fit import Fit
from dtnb.model import Model, NodeName, Wave
from dtnb.model.disclosure import FEWEST
from dtnb.model.wave import Unseen
from dtnb.text.words import Words

if TYPE_CHECKING:
    from dtnb.display.figures import Figure
    from dtnb.display.tables import Table
    from dtnb.display.tables.accuracy import Confusion, Risk, Roc
    from dtnb.display.tables.profile import Profile
    from dtnb.display.tables.stability import Stability
    from dtnb.export.scoring import Score
    from dtnb.report import Report


class Tree:
    """A decision tree. It is immutable: each edit gives a new one.

    Wherever a node is asked for, its id, its name or its path of conditions will do. A `focus` is an answer of
    the target, or a list of answers that count as one. `lang` is "en" or "zh"; by default, that of the target.

    Tables are on the training data unless other `data` is given. Data with many answers that the tree never saw
    is refused, unless `unseen="missing"`; `weight` names its weight, if that is not the tree's. With `cv=True`,
    growing and pruning are repeated without each of the `folds`, and judged on that fold. `folds` is their
    number, the name of a column of fold ids, or one id a row; `seed` deals them.

    >>> tree = dtnb.cart(pd.DataFrame({"age": range(20, 60), "owns": ["no"] * 15 + ["yes"] * 25}), "owns", "age")
    >>> tree.n_leaves, tree.path(2)
    (2, ['age > 34.5'])
    """

    def __init__(self, fit: Fit) -> None:
        self._fit = fit

    @property
    def fit(self) -> Fit:
        """The model with its method and training cases, as the lower layers take it.

        >>> tree.fit.method.name
        'cart'
        """
        return self._fit

    @property
    def model(self) -> Model:
        """The splits, totals and column definitions.

        >>> tree.model.root.split.variable.title
        'Age'
        """
        return self._fit.model

    def __eq__(self, other: object) -> bool:
        """Trees are equal if their nodes have the same ids, names, splits and totals."""
        return isinstance(other, Tree) and self.model.matches(other.model)

    __hash__ = None  # type: ignore[assignment]

    @property
    def n_leaves(self) -> int:
        """The number of leaves.

        >>> tree.collapse(0).n_leaves
        1
        """
        return int(self.model.arrays.is_leaf.sum())

    @property
    def work(self) -> dict[str, int]:
        """What the method counted as it grew the tree: for SLIQ, its "gini_evaluations".

        >>> list(dtnb.sliq(survey, "NEWSCHAN").work)
        ['gini_evaluations']
        """
        return dict(self.model.info.work)

    def path(self, node: NodeName) -> list[str]:
        """The conditions from the root to a node. On a tree from other data they find the same node, or fail.

        >>> tree.path(0)
        []
        """
        return list(self.model.node(node).path)

    @spellchecked
    def predict(self, data: Any, *, unseen: Unseen = "refuse") -> Any:
        """The predicted answer, or mean, of each row. Columns are found by name, and the index is kept.

        A lazy frame comes back, still lazy, with a new column; so too from `predict_proba` and `apply`.

        >>> set(tree.predict(survey)) == {"No", "Yes"}
        True
        """
        return _scorer(data).predict(self.model, Wave(data, unseen))

    @spellchecked
    def predict_proba(self, data: Any, *, unseen: Unseen = "refuse") -> Any:
        """The share of each class in each row's leaf.

        >>> tree.predict_proba(survey).columns.tolist()
        ['No', 'Yes']
        """
        return _scorer(data).predict_proba(self.model, Wave(data, unseen))

    @spellchecked
    def apply(self, data: Any, *, unseen: Unseen = "refuse") -> Any:
        """The id of each row's leaf. A row that C4.5 shares among leaves gets the one with most of it.

        >>> tree.apply(survey).nunique() == tree.n_leaves
        True
        """
        return _scorer(data).apply(self.model, Wave(data, unseen))

    @spellchecked
    def split(
        self,
        node: NodeName,
        variable: str | None = None,
        *,
        at: Any = None,
        groups: Sequence[Any] | None = None,
        missing: int | None = None,
        keep: bool = False,
    ) -> Self:
        """Split a node by hand, in place of whatever was below it. The stopping rules do not bind.

        Args:
            variable: by default, the method's best.
            at: the last value of each branch but the last, for a scale or an ordinal.
            groups: lists of answers, with None for missing. Answers that are not named form one more branch.
                With neither `at` nor `groups`, the method finds the variable's best split.
            missing: the branch, counted from 0, that takes missing values; one past the last is a new branch.
                By default they take the method's route.
            keep: keep the splits, ids and names below the node. Each new branch takes over the old one with
                which it shares the most cases.

        >>> tree.split(0, "AGE", at=[35, 65]).nodes.condition.tolist()[1:]
        ['AGE <= 35', '35 < AGE <= 65', 'AGE > 65']
        """
        return type(self)(edits.split(self._fit, node, variable, at, groups, missing, keep))

    @spellchecked
    def grow(self, node: NodeName | None = None, *, levels: int | None = None) -> Self:
        """Grow the leaves at or below a node, by some `levels` or until the stopping rules end it. No pruning.

        >>> tree.collapse(0).grow(levels=2).n_leaves
        4
        """
        return type(self)(edits.grow(self._fit, node, levels))

    def collapse(self, node: NodeName) -> Self:
        """Make a node a leaf.

        >>> tree.collapse(1).nodes.is_leaf[1]
        np.True_
        """
        return type(self)(edits.collapse(self._fit, node))

    @spellchecked
    def subtree(self, leaves: int) -> Self:
        """The largest tree of the pruning sequence with at most so many `leaves`.

        >>> tree.subtree(leaves=2).n_leaves
        2
        """
        return type(self)(edits.subtree(self._fit, leaves))

    def name(self, node: NodeName, text: str) -> Self:
        """Name a segment, for every picture and table.

        >>> tree.name(1, "Young viewers").path("Young viewers") == tree.path(1)
        True
        """
        return type(self)(edits.name(self._fit, node, text))

    def relabel(self, labels: Mapping[object, str]) -> Self:
        """Give variables other labels, for every picture, table and report.

        >>> tree.relabel({"AGE": "Age in years"}).model.root.split.variable.title
        'Age in years'
        """
        return type(self)(edits.relabel(self._fit, labels))

    def unedited(self) -> Self:
        """The tree as it was grown or loaded, before any edit.

        >>> tree.collapse(0).name(0, "All").unedited() == tree
        True
        """
        return type(self)(history.unedited(self._fit))

    @spellchecked
    def draw(
        self,
        focus: object = None,
        *,
        layout: str = "sideways",
        node: NodeName | None = None,
        depth: int | None = None,
        max_leaves: int | None = MAX_LEAVES,
        data: Any = None,
        title: str | None = None,
        heading: bool = True,
        unseen: Unseen = "refuse",
        weight: Any = None,
        lang: str | None = None,
        withhold: float | None = None,
        selected: NodeName | None = None,
        opened: Collection[NodeName] = (),
        width: float | None = None,
        greyscale: bool = False,
        counts: bool = False,
    ) -> Picture:
        """The tree's picture, to show in a notebook or to save as SVG, PNG or PDF.

        focus: the class whose rate is shown. Without one, three or more classes are shown as stacked bars.
        layout: "sideways", with the leaves as rows against one axis; or "down", as in SPSS and the textbooks.
        node, depth: start from this node; show this many levels below it.
        max_leaves: fold the smaller branches of a tree with more leaves than this; None folds nothing.
        data: test data, whose figures go beside those of the training data.
        title, heading: a title of your own; False for no title, facts or notices.
        withhold: hide the figures of segments with fewer respondents than this. By default a notebook shows all,
            and a file hides those under five; 0 shows all there too.
        selected, opened: a node whose path lights up; nodes to unfold whatever the limits.
        width, greyscale: for print: its width in centimetres, and no colour.
        counts: in the top-down layout, list every class with its count, as SPSS does.

        >>> tree.draw("No", depth=2, title="Who stays away?").save("tree.png")
        """
        wave = Wave.optional(data, unseen, weight)
        test = None if wave is None else self.fit.sample(wave)
        return draw(
            self.model,
            focus,
            layout=layout,
            node=node,
            depth=depth,
            max_leaves=max_leaves,
            test=None if test is None else test.by_node(self.model.arrays),
            mismatches=() if test is None else test.mismatches,
            title=title,
            heading=heading,
            lang=lang,
            withhold=withhold,
            selected=selected,
            opened=opened,
            width=width,
            greyscale=greyscale,
            counts=counts,
        )

    def plot(self, focus: object = None, **options: Any) -> "Figure":
        """The picture as a matplotlib figure. The options are those of `draw`.

        >>> tree.plot(layout="down", title="Subscribers")
        <Figure: Subscribers>
        """
        return self.draw(focus, **options).plot()

    def to_svg(self, focus: object = None, *, themed: bool = False, **options: Any) -> str:
        """The picture as SVG. The options are those of `draw`; `themed` leaves the colours to a page's CSS variables.

        >>> tree.to_svg(lang="zh")[:4]
        '<svg'
        """
        return self.draw(focus, **options).to_svg(themed)

    def to_text(self, focus: object = None, *, max_leaves: int | None = None, **options: Any) -> str:
        """The tree as text, one line a node. The options are those of `draw`, but nothing is folded unless you ask.

        >>> print(tree.collapse(0).to_text(heading=False))
        [0] All → 41%, n 442
        """
        return self.draw(focus, max_leaves=max_leaves, **options).to_text()

    def __repr__(self) -> str:
        model, say = self.model, Words()
        leaves = "1 leaf" if self.n_leaves == 1 else f"{self.n_leaves:,} leaves"
        method = phrases.method(model, say).removesuffix(" tree")
        return f"<{method} tree of {model.target.name!r}: {leaves}, {phrases.cases(model, say)}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return self.draw()._repr_mimebundle_()

    def _repr_svg_(self) -> str:
        return self._repr_mimebundle_()["image/svg+xml"]

    @property
    def nodes(self) -> pd.DataFrame:
        """A row for each node, by id: its place, cases, prediction and split, or why it is a leaf.

        >>> tree.nodes.loc[0, ["variable", "n", "is_leaf"]].tolist()
        ['AGE', np.float64(442.0), np.False_]
        """
        from dtnb.display.tables.nodes import nodes_frame

        return nodes_frame(self.model)

    @spellchecked
    def gains(
        self,
        focus: object = None,
        *,
        by: str | int = "node",
        data: Any = None,
        cv: bool = False,
        folds: Any = 10,
        seed: int = 0,
        revenue: Amounts = None,
        expense: Amounts = None,
        priors: bool = False,
        unseen: Unseen = "refuse",
        weight: Any = None,
        lang: str | None = None,
    ) -> "Table":
        """The segments from the best down, with what each holds of the `focus` class or of a scale's total.

        Args:
            by: "node", "quartile", "quintile", "decile", "vingtile", "percentile", or a number of equal parts.
            revenue, expense: {class: amount} for each case. A single revenue is for the focus class, and a
                single expense for every class. With these and no focus, the most profitable come first.
            priors: True weights the cases to the tree's priors.

        Its `plot` draws "gains", "lift", "response" (or "mean"), "profit" or "roi".

        >>> tree.gains("Yes", by="quartile").frame.percentile.tolist()
        [25.0, 50.0, 75.0, 100.0]
        """
        from dtnb.display.tables.gains import gains_table

        aim = Aim.of(self.model, focus, revenue, expense)
        return gains_table(
            Evaluation(self.fit, Wave.optional(data, unseen, weight), cv, folds, seed),
            aim,
            by,
            priors,
            self.model.words(lang),
        )

    @spellchecked
    def confusion(
        self,
        data: Any = None,
        *,
        cv: bool = False,
        folds: Any = 10,
        seed: int = 0,
        unseen: Unseen = "refuse",
        weight: Any = None,
        lang: str | None = None,
    ) -> "Confusion":
        """Actual against predicted classes, with each class's rates. It has `.matrix` and `.accuracy`.

        >>> int(tree.confusion().matrix.to_numpy().sum())
        442
        """
        from dtnb.display.tables.accuracy import confusion_table

        return confusion_table(
            Evaluation(self.fit, Wave.optional(data, unseen, weight), cv, folds, seed), self.model.words(lang)
        )

    @spellchecked
    def risk(
        self,
        data: Any = None,
        *,
        cv: bool = False,
        folds: Any = 10,
        seed: int = 0,
        unseen: Unseen = "refuse",
        weight: Any = None,
        lang: str | None = None,
    ) -> "Risk":
        """The error rate, adjusted for priors and costs, or the mean squared error. It has `.estimate` and `.se`.

        >>> tree.risk(cv=True, folds=5).frame.data.tolist()
        ['Training data', 'Cross-validated, 5 folds']
        """
        from dtnb.display.tables.accuracy import risk_table

        return risk_table(
            Evaluation(self.fit, Wave.optional(data, unseen, weight), cv, folds, seed), self.model.words(lang)
        )

    @spellchecked
    def roc(
        self,
        focus: object = None,
        data: Any = None,
        *,
        cv: bool = False,
        folds: Any = 10,
        seed: int = 0,
        unseen: Unseen = "refuse",
        weight: Any = None,
        lang: str | None = None,
    ) -> "Roc":
        """The ROC curve of the `focus` class against the rest. It has `.auc`, `.se` and `.plot()`.

        >>> tree.collapse(0).roc("Yes").auc
        0.5
        """
        from dtnb.display.tables.accuracy import roc_table

        return roc_table(
            Evaluation(self.fit, Wave.optional(data, unseen, weight), cv, folds, seed), focus, self.model.words(lang)
        )

    @spellchecked
    def rules(
        self,
        focus: object = None,
        *,
        data: Any = None,
        simplify: bool = False,
        unseen: Unseen = "refuse",
        weight: Any = None,
        lang: str | None = None,
    ) -> "Table":
        """An IF-THEN rule for each leaf that has cases, or for those that predict the `focus` class.

        With `simplify=True` they become C4.5's shorter, ordered rule set, which no longer follows the leaves.

        >>> set(tree.rules("Yes").frame.prediction)
        {'Yes'}
        """
        from dtnb.display.tables.rules import rules_table

        check_choice("simplify", simplify, False, True)
        if simplify:
            from dtnb.display.tables.rule_set import rule_set_table

            return rule_set_table(
                Evaluation(self.fit, Wave.optional(data, unseen, weight)), focus, self.model.words(lang)
            )
        return rules_table(Evaluation(self.fit, Wave.optional(data, unseen, weight)), focus, self.model.words(lang))

    @spellchecked
    def profile(
        self,
        variables: str | Sequence[str] | None = None,
        *,
        focus: object = None,
        data: Any = None,
        unseen: Unseen = "refuse",
        weight: Any = None,
        lang: str | None = None,
    ) -> "Profile":
        """Who is in each segment: a banner with segments across, questions down, and significance letters.

        `variables` are names, labels, `*` patterns or tick-all questions; by default, those on which the segments
        differ most. The segments are lettered from the highest rate of `focus` down. Its `plot` draws a heat map.

        >>> tree.profile("GENDER").frame.columns.tolist()[:6]
        ['variable', 'answer', 'segment', 'n', 'value', 'letters']
        """
        from dtnb.display.tables.profile import Profile

        return Profile(
            Evaluation(self.fit, Wave.optional(data, unseen, weight)), variables, focus, self.model.words(lang)
        )

    @spellchecked
    def candidates(self, node: NodeName = 0, *, lang: str | None = None) -> "Table":
        """The best split on each predictor at a node, ranked by the method's own figures.

        >>> tree.candidates().frame.variable[0]
        'AGE'
        """
        from dtnb.display.tables.growth import candidates_table

        return candidates_table(self.fit, node, self.model.words(lang))

    @spellchecked
    def importance(self, *, lang: str | None = None) -> "Table":
        """How much each predictor's splits improve the tree. Surrogates get credit too.

        >>> tree.importance().frame.variable[0]
        'AGE'
        """
        from dtnb.display.tables.growth import importance_table

        return importance_table(self.model, self.model.words(lang))

    @spellchecked
    def drivers(self, focus: object = None, *, lang: str | None = None) -> "Table":
        """Each predictor's share of what they all explain, whether or not the tree uses it. See `dtnb.drivers`.

        >>> tree.drivers().frame.variable[0]
        'AGE'
        """
        from dtnb.display.tables.drivers import drivers_table

        return drivers_table(self.fit, focus, self.model.words(lang))

    @spellchecked
    def pruning(self, *, lang: str | None = None) -> "Table":
        """The subtrees that the tree was chosen from, or else its own, with the risk of each.

        >>> tree.pruning().frame.query("chosen").leaves.item() == tree.n_leaves
        True
        """
        from dtnb.display.tables.growth import pruning_table

        return pruning_table(self.fit, self.model.words(lang))

    @spellchecked
    def pooling(self, node: NodeName = 0, variable: str | None = None, *, lang: str | None = None) -> "Table":
        """Which answers R-C4.5 pools at a node, their entropies and the modified gain; for every nominal, or one.

        >>> frame = pd.DataFrame({"x": list("AAAABBCC") * 2, "y": list("11110100") + list("11110001")})
        >>> dtnb.rc45(frame, "y").pooling(0).frame.pooled.tolist()
        [False, True, True]
        """
        from dtnb.display.tables.textbook import pooling_table

        return pooling_table(self._fit, self.model.node(node), variable, self.model.words(lang).lang)

    @spellchecked
    def stability(self, times: int = 200, *, seed: int = 0, lang: str | None = None) -> "Stability":
        """Grow the tree again on so many bootstrap samples, and show what comes back.

        The result is the table of predictors, with the tables `cuts` and `segments` in it. Its `plot` draws
        "variables", "cuts" or "segments". Edits by hand are not repeated: the method grows each tree alone.

        >>> tree.stability(50).frame.variable[0]
        'AGE'
        """
        from dtnb.analysis.stability import regrow
        from dtnb.display.tables.stability import stability_table

        say = self.model.words(lang)
        return stability_table(regrow(self.fit, times, seed), say)

    @spellchecked
    def save(self, path: PathLike, *, withhold: float = FEWEST) -> None:
        """Write .json, or .pmml for other programs: the tree's variables, splits and totals, and none of its rows.

        Totals of segments with fewer respondents than `withhold` are left out; their predictions stay.

        >>> tree.save("tree.json")
        >>> dtnb.load("tree.json").n_leaves
        4
        """
        from dtnb.export.saving import save

        save(attaching.detached(self._fit), path, withhold)

    @spellchecked
    def attach(self, data: Any, *, folds: Any = None, test: Any = None) -> Self:
        """Give a loaded tree its training data back, so that it can be edited and cross-validated again.

        The data must give every node the totals that it has. Fold ids and a test sample are not saved: pass
        them as `folds` and `test` if the tree was grown with them and is to be grown again.

        >>> tree.save("tree.json")
        >>> dtnb.load("tree.json").attach(survey).grow() == tree.grow()
        True
        """
        unsaved = {name: given for name, given in (("folds", folds), ("test", test)) if given is not None}
        return type(self)(attaching.attach(self.model, data, unsaved))

    @spellchecked
    def score(
        self,
        data: Any,
        *,
        focus: object = None,
        weight: Any = None,
        frequency: Any = None,
        unseen: Unseen = "refuse",
        lang: str | None = None,
    ) -> "Score":
        """Apply the tree to a new wave. The result shows what has changed, and has each row's answers in `.frame`.

        The wave is weighted as the tree was; `weight` and `frequency` name other columns. The rates of `focus`
        are compared.

        >>> tree.score(survey).frame.columns.tolist()
        ['segment', 'prediction', 'p_No', 'p_Yes']
        """
        from dtnb.export.scoring import Score

        return Score(
            attaching.detached(self._fit), Wave(data, unseen, weight, frequency), focus, self.model.words(lang).lang
        )

    @spellchecked
    def to_sql(
        self,
        dialect: str | None = None,
        *,
        value: Literal["segment", "prediction", "probability"] = "segment",
        focus: object = None,
        unseen: Unseen = "refuse",
        labels: bool | None = None,
        quoted: bool = False,
    ) -> str:
        """One SQL expression on the file's own codes: the leaf's id, its prediction, or the share of `focus`.

        Args:
            dialect: one of sqlglot's, such as "sqlite", "duckdb", "postgres", "mysql", "tsql" or "spark".
            unseen: a row with an answer that the tree does not know gets NULL; "missing" routes it as missing.
            labels: True if the table holds labels, as `survey.save("x.csv")` writes.
            quoted: True if a PostgreSQL, Oracle or Snowflake table was made with quoted names, as pandas makes it.

        >>> print(tree.subtree(leaves=2).to_sql("tsql"))
        CASE
          WHEN [AGE] ...
        END
        """
        from dtnb.export.sql import to_sql

        return to_sql(self.model, dialect, value, focus, unseen, labels, quoted)

    @spellchecked
    def to_spss(
        self, *, prefix: str = "tree_", focus: object = None, unseen: Unseen = "refuse", lang: str | None = None
    ) -> str:
        """SPSS syntax that adds tree_segment, tree_prediction and, for the class in `focus`, tree_probability.

        >>> "COMPUTE tree_segment = 0." in tree.to_spss()
        True
        """
        from dtnb.export.spss import to_spss

        names = self._fit.attached.sample.questionnaire.names if self._fit.attached else ()
        return to_spss(self.model, prefix, focus, names, unseen, self.model.words(lang).lang)

    @spellchecked
    def to_python(self, *, unseen: Unseen = "refuse", labels: bool | None = None) -> str:
        """A module that needs no library, with `segment`, `predict` and `predict_proba` for a row of codes.

        >>> module = {}
        >>> exec(tree.to_python(), module)
        >>> module["predict"](survey.codes.iloc[0]) == tree.predict(survey).iloc[0]
        True
        """
        from dtnb.export.python import to_python

        return to_python(self.model, unseen, labels)

    @spellchecked
    def to_pmml(self, *, unseen: Unseen = "refuse", withhold: float = FEWEST) -> str:
        """The tree as a PMML 4.4 document, with the totals of segments under `withhold` left out.

        >>> "<TreeModel" in tree.to_pmml()
        True
        """
        from dtnb.export.pmml.writing import to_pmml

        return to_pmml(attaching.detached(self._fit), unseen, withhold)

    @spellchecked
    def report(
        self,
        path: PathLike,
        focus: object = None,
        *,
        data: Any = None,
        title: str | None = None,
        profile: str | Sequence[str] | Literal[False] | None = None,
        template: PathLike | None = None,
        unseen: Unseen = "refuse",
        weight: Any = None,
        lang: str | None = None,
        withhold: float = FEWEST,
    ) -> "Report":
        """Write a page (.html), a deck (.pptx), a chapter (.docx) or a workbook (.xlsx), and show its findings.

        Args:
            focus: the answer, or list of answers, that the findings are about.
            data: a later wave or a test sample. All figures are then on it, and a part says what changed.
            title: by default, the target's label.
            profile: the questions to describe the segments by; False for none.
            template: a .pptx or .potx file whose theme and layouts a deck takes.
            withhold: hide the figures of segments with fewer respondents, and of any that would reveal them.

        >>> tree.report("client.html").findings[0].claim
        'Overall, 41% answer “Yes” to “Would take the news channel”.'
        """
        from dtnb.report import Report
        from dtnb.report.study import Study

        check_number("withhold", withhold)
        evaluation = Evaluation(self.fit, Wave.optional(data, unseen, weight), withhold=withhold)
        report = Report(Study(evaluation, focus, self.model.words(lang), profile), path, title, template)
        report.write()
        return report


def _scorer(data: Any) -> ModuleType:
    """The module that predicts for this kind of data."""
    return importlib.import_module("dtnb.engine.lazy.scoring" if is_lazy(data) else "dtnb.model.predicting")
