"""The published tree models, on the steps and angles of the top five or all ten ranks, tuned over its grids."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, ClassVar

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from exemplar.errors import InputError
from exemplar.evidence.rounds import Round, folds
from exemplar.evidence.training import Indices, Training
from exemplar.kinds.paper.marks import Floats, to_steps
from exemplar.kinds.paper.methods.ranks import RankMethod, rank_points, ranked_references
from exemplar.options import Option, Settings
from exemplar.records import SEED, Exhibit, Measurement, Progress, References

MOST_LOTS = 100  # trees keep a number for every lot in every leaf
MOST_READINGS = 5000  # sampled evenly from the lots
FOLDS = 3
LEAST_PROBABILITY = 0.003
MOST_TREES = 150

Tuning = dict[str, Any]
Curve = list[tuple[str, float, float]]  # the setting, the size or complexity, and the held-out error


@dataclass(frozen=True)
class Columns:
    values: Floats  # steps, then angles modulo 180
    lots: Indices
    folds: list[Round]  # none where no lot has two specimens


@dataclass(frozen=True)
class Trees:
    estimator: Any
    tuning: Tuning


def columns_of(readings: Sequence[Measurement], ranks: int) -> Floats:
    return np.hstack(to_steps(rank_points(readings, ranks))).round(4)


def training_columns(training: Training, ranks: int) -> Columns:
    count = len(training.labels)
    if count > MOST_LOTS:
        raise InputError(f"tree models take up to {MOST_LOTS} lots, and there are {count:,}; use lattice")
    if len(training.y) > MOST_READINGS:
        kept = [np.flatnonzero(training.y == lot)[: MOST_READINGS // count] for lot in range(count)]
        training = training.only(np.concatenate(kept))
    return Columns(columns_of(training.measurements, ranks), training.y, folds(training.y, training.groups, FOLDS))


class TreeMethod(RankMethod):
    options = (Option("ranks", "Ranks used", "int", 5, "The top five marks, or all ten.", choices=(5, 10)),)
    published: ClassVar[Tuning]  # used where nothing can be held out
    curve_axes: ClassVar[tuple[str, str]]

    @abstractmethod
    def estimator(self, tuning: Tuning, data: Columns) -> Any: ...

    @abstractmethod
    def tune(self, data: Columns, progress: Progress) -> tuple[Tuning, Curve]: ...

    def learn(self, training: Training, settings: Settings, progress: Progress, tuned: Trees | None = None) -> Trees:
        data = training_columns(training, settings["ranks"])
        tuning = tuned.tuning if tuned else self.tune(data, progress)[0] if data.folds else self.published
        return Trees(self.estimator(tuning, data).fit(data.values, data.lots), tuning)

    def rank(self, learned: Trees, readings: Sequence[Measurement], settings: Settings) -> Floats:
        chances = learned.estimator.predict_proba(columns_of(readings, settings["ranks"]))
        return np.log(chances.astype(float) + LEAST_PROBABILITY)

    def study(self, references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
        from exemplar.kinds.paper.exhibits.studies import importance_chart, tuning_chart

        data = training_columns(ranked_references(references), settings["ranks"])
        tuning, curve = self.tune(data, progress) if data.folds else (self.published, [])
        importance = importance_chart(self.estimator(tuning, data).fit(data.values, data.lots).feature_importances_)
        return [tuning_chart(curve, self.curve_axes, tuning), importance] if curve else [importance]


class Tree(TreeMethod):
    summary = "The published decision tree, pruned by threefold cross-validation."
    published: ClassVar[Tuning] = {"complexity": 0.006}
    curve_axes = ("Complexity parameter", "Cross-validated error")

    def estimator(self, tuning: Tuning, data: Columns) -> Any:
        # R's complexity parameter is a share of the root's impurity; scikit-learn's is absolute.
        root = 1 - np.square(np.bincount(data.lots) / len(data.lots)).sum()
        return DecisionTreeClassifier(ccp_alpha=float(tuning["complexity"] * root), random_state=SEED)

    def tune(self, data: Columns, progress: Progress) -> tuple[Tuning, Curve]:
        curve = []
        for complexity in np.geomspace(0.1, 0.001, 19).round(4).tolist():
            tree = self.estimator({"complexity": complexity}, data)
            wrong = [
                tree.fit(data.values[train], data.lots[train]).predict(data.values[test]) != data.lots[test]
                for train, test in data.folds
            ]
            curve.append(("Decision tree", complexity, float(np.concatenate(wrong).mean())))
        return {"complexity": min(curve, key=lambda point: point[2])[1]}, curve


class Forest(TreeMethod):
    summary = "The published random forest, with the number of trees and of columns chosen by out-of-bag error."
    published: ClassVar[Tuning] = {"columns": 3, "trees": 39}
    curve_axes = ("Trees", "Out-of-bag error")

    def estimator(self, tuning: Tuning, data: Columns) -> Any:
        return RandomForestClassifier(tuning["trees"], max_features=tuning["columns"], random_state=SEED)

    def tune(self, data: Columns, progress: Progress) -> tuple[Tuning, Curve]:
        errors, width = {}, data.values.shape[1]
        grid = sorted({int(np.sqrt(width)), int(np.log2(width)), width // 3})
        for number, columns in enumerate(grid):
            progress(0.8 * number / len(grid), "Growing forests")
            # With one seed, a smaller forest is the start of a larger one.
            forest = self.estimator({"columns": columns, "trees": MOST_TREES}, data).fit(data.values, data.lots)
            votes = np.zeros((len(data.lots), (data.lots.max() + 1)))
            for count, (tree, bag) in enumerate(zip(forest.estimators_, forest.estimators_samples_, strict=True), 1):
                out = np.bincount(bag, minlength=len(votes)) == 0
                votes += tree.predict_proba(data.values) * out[:, None]
                if count >= 10:
                    errors[columns, count] = float((votes.argmax(axis=1) != data.lots)[votes.any(axis=1)].mean())
        columns, trees = min(errors, key=lambda key: (errors[key], -key[1]))
        curve: Curve = [(f"{key[0]} columns a split", key[1], error) for key, error in errors.items()]
        return {"columns": columns, "trees": trees}, curve


class Boosted(TreeMethod):
    summary = "The published XGBoost model, with its depth, learning rate and rounds chosen on held-out specimens."
    published: ClassVar[Tuning] = {"depth": 7, "rate": 0.1, "rounds": 100}
    curve_axes = ("Rounds", "Held-out error")

    def estimator(self, tuning: Tuning, data: Columns) -> Any:
        from xgboost import XGBClassifier

        # Threads only slow such small tables down, and one reading must be enough for a leaf.
        return XGBClassifier(
            n_estimators=tuning["rounds"],
            max_depth=tuning["depth"],
            learning_rate=tuning["rate"],
            min_child_weight=1 if len(data.lots) >= 10 * (data.lots.max() + 1) else 0,
            n_jobs=1,
            random_state=SEED,
        )

    def tune(self, data: Columns, progress: Progress) -> tuple[Tuning, Curve]:
        train, test = data.folds[0]
        grid, errors = list(product(range(3, 8), (0.001, 0.01, 0.1, 0.3))), {}
        for number, (depth, rate) in enumerate(grid):
            progress(0.8 * number / len(grid), f"Boosting to depth {depth} at the rate {rate}")
            model = self.estimator({"depth": depth, "rate": rate, "rounds": MOST_TREES}, data)
            model.fit(data.values[train], data.lots[train])
            for rounds in range(10, MOST_TREES + 1, 10):
                named = model.predict(data.values[test], iteration_range=(0, rounds))
                errors[depth, rate, rounds] = float((named != data.lots[test]).mean())
        depth, rate, rounds = min(errors, key=errors.__getitem__)
        curve: Curve = [(f"rate {key[1]}", key[2], error) for key, error in errors.items() if key[0] == depth]
        return {"depth": depth, "rate": rate, "rounds": rounds}, curve
