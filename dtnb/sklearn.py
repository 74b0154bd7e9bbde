"""dtnb's trees as scikit-learn estimators, for pipelines and grid search. Needs `pip install dtnb[sklearn]`."""

from typing import Any, Self

import narwhals
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

import dtnb
from dtnb.errors import Error, check_choice
from dtnb.methods import registry
from dtnb.survey import Survey
from dtnb.survey.frames import as_frame, unique_names

DEFAULT: Any = "default"


def _as_pandas(data: Any) -> Any:
    """A Polars or Arrow table or column as pandas', in which an Enum keeps its order. Other data is left as it is."""
    table = narwhals.from_native(data, pass_through=True, allow_series=True)
    if not isinstance(table, narwhals.DataFrame | narwhals.Series) or table.implementation.is_pandas():
        return data
    return as_frame(data) if isinstance(table, narwhals.DataFrame) else as_frame(table.to_frame()).iloc[:, 0]


class _TreeEstimator(BaseEstimator):
    """The options are those of the growing function that `method` names, and "default" leaves one to it.

    `options` holds any others. `weighting` says whether `sample_weight` is a "frequency" or a survey "weight";
    by default whole numbers are frequencies, as scikit-learn takes them. The fitted `dtnb.Tree` is `tree_`.
    """

    def __init__(
        self,
        method: str = "cart",
        *,
        leaves: int | None = DEFAULT,
        max_depth: int | None = DEFAULT,
        min_parent: float | None = DEFAULT,
        min_child: float | None = DEFAULT,
        min_improvement: float = DEFAULT,
        criterion: str = DEFAULT,
        missing: str = DEFAULT,
        prune: str | None = DEFAULT,
        se: float = DEFAULT,
        confidence: float = DEFAULT,
        seed: int = DEFAULT,
        options: dict[str, Any] | None = None,
        weighting: str = DEFAULT,
    ) -> None:
        self.method, self.options, self.weighting = method, options, weighting
        self.leaves, self.max_depth, self.min_parent, self.min_child = leaves, max_depth, min_parent, min_child
        self.min_improvement, self.criterion, self.missing = min_improvement, criterion, missing
        self.prune, self.se, self.confidence, self.seed = prune, se, confidence, seed

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow a tree on every column of `X`. In a DataFrame, categories and text are split as such."""
        check_choice("method", self.method, *registry.METHODS)
        y = _as_pandas(y)
        frame = self._frame(X, y, reset=True)
        outcome = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        check_consistent_length(frame, outcome)
        self._predictors = list(frame)
        target, weight = unique_names([*frame, str(getattr(y, "name", None) or "y"), "sample_weight"])[-2:]
        survey = self._with_target(Survey(frame).unsplit(), target, outcome, getattr(y, "dtype", None))
        given = {name: value for name, value in self.get_params(deep=False).items() if value != DEFAULT}
        options = {name: value for name, value in given.items() if name not in ("method", "options", "weighting")}
        if sample_weight is not None:
            kind, weights = self._weights(sample_weight, len(frame))
            survey, options[kind] = survey.assign(**{weight: weights}), weight
        self.tree_ = getattr(dtnb, self.method)(survey, target, self._predictors, **options | (self.options or {}))
        return self

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share of the tree's importance."""
        check_is_fitted(self, "tree_")
        shares = self.tree_.importance().frame.set_index("variable")["share"]
        return shares.reindex(self._predictors, fill_value=0.0).to_numpy(float)

    def apply(self, X: Any) -> np.ndarray:
        """The id of each row's leaf."""
        return self._asked("apply", X).to_numpy()

    def _with_target(self, survey: Survey, name: str, y: np.ndarray, dtype: Any) -> Survey:
        raise NotImplementedError

    def _asked(self, question: str, X: Any) -> Any:
        check_is_fitted(self, "tree_")
        return getattr(self.tree_, question)(self._frame(X).set_axis(self._predictors, axis=1), unseen="missing")

    def _frame(self, X: Any, y: Any = "no_validation", reset: bool = False) -> pd.DataFrame:
        X = _as_pandas(X)
        cells = (
            X if isinstance(X, pd.DataFrame) else check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        )
        validate_data(self, X if hasattr(X, "columns") else cells, y, reset=reset, skip_check_array=True)
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        return pd.DataFrame(cells).set_axis(list(names), axis=1)

    def _weights(self, sample_weight: Any, rows: int) -> tuple[str, np.ndarray]:
        check_choice("weighting", self.weighting, DEFAULT, "weight", "frequency")
        weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
        if weights.shape != (rows,) or weights.min() < 0 or not weights.any():
            raise Error(
                f"sample_weight needs a number for each of {rows} rows, none negative and not all weights zero."
            )
        usual = "weight" if (weights % 1).any() else "frequency"
        return usual if self.weighting == DEFAULT else self.weighting, weights


class TreeClassifier(ClassifierMixin, _TreeEstimator):
    """A classification tree by any method. It takes that method's options, and keeps its `dtnb.Tree` as `tree_`.

    >>> X, y = survey.frame[["AGE", "EDUCATE", "TVDAY"]], survey.frame["NEWSCHAN"]
    >>> model = TreeClassifier("c45", max_depth=1).fit(X, y)
    >>> model.classes_.tolist(), model.tree_.n_leaves
    (['No', 'Yes'], 2)
    """

    def _with_target(self, survey: Survey, name: str, y: np.ndarray, dtype: Any) -> Survey:
        check_classification_targets(y)
        self.classes_, positions = np.unique(y, return_inverse=True)
        survey = survey.assign(**{name: pd.Categorical.from_codes(positions, self.classes_)})
        self._answers = pd.Index(survey[name].answers)
        if not getattr(dtype, "ordered", False):
            return survey
        order = dtype.categories[dtype.categories.isin(self.classes_)]  # `classes_` has to stay sorted
        return survey.declare(name, measure="ordinal", order=order.tolist())

    def predict(self, X: Any) -> np.ndarray:
        """The predicted class of each row."""
        predicted = self._asked("predict", X)
        return self.classes_[self._answers.get_indexer(predicted)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The share of each of `classes_` in each row's leaf."""
        return self._asked("predict_proba", X).reindex(columns=self._answers, fill_value=0.0).to_numpy()


class TreeRegressor(RegressorMixin, _TreeEstimator):
    """A regression tree by any method that takes a scale, with its options. It keeps its `dtnb.Tree` as `tree_`.

    >>> TreeRegressor(prune=None).fit(np.arange(12).reshape(-1, 1), [0] * 6 + [1] * 6).predict([[2], [9]]).tolist()
    [0.0, 1.0]
    """

    def _with_target(self, survey: Survey, name: str, y: np.ndarray, dtype: Any) -> Survey:
        return survey.assign(**{name: y.astype(float)}).declare(name, measure="scale")

    def predict(self, X: Any) -> np.ndarray:
        """The predicted mean of each row."""
        return self._asked("predict", X).to_numpy(copy=True)
