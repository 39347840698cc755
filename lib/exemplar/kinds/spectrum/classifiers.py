"""The methods of Su et al. (2025): their preprocessing, then one of four classifiers."""

from abc import abstractmethod
from dataclasses import asdict
from typing import ClassVar

import numpy as np

from exemplar.errors import InputError
from exemplar.kinds.spectrum.method import EXCLUDE, UNKNOWN_RATE, SpectrumMethod, Training
from exemplar.kinds.spectrum.pipeline import STEPS, fit_steps, oversampled, projected, recipe_of, scaled
from exemplar.kinds.spectrum.treatment import treat
from exemplar.learning.calibration import Scores, calibrate
from exemplar.learning.discriminant import Discriminant, fit_discriminant
from exemplar.learning.splits import Indices
from exemplar.learning.stages import stage
from exemplar.options import Option, Settings
from exemplar.readers.spectra.curves import Values
from exemplar.records import SEED, Model, Progress, quiet

MOST_SOURCES, MOST_SPECTRA = 300, 30_000
WINDOWS, ORDERS = 40, 16  # stretches of the spectrum whose say is measured, and how many times
STEPS_SAID = "Smooths, differentiates and scales the spectra, reduces them by PCA and balances them by SMOTE, then"


class Classifier(SpectrumMethod):
    """A classifier only ranks sources, so how close a spectrum comes is measured by a discriminant beside it."""

    title: ClassVar[str]
    citation = "Su et al. (2025), BioResources 20(3), 6317-6337, doi:10.15376/biores.20.3.6317-6337"
    options: ClassVar[tuple[Option, ...]] = (*STEPS, EXCLUDE)

    @abstractmethod
    def train(self, x: Values, y: Indices, progress: Progress) -> Model:
        """`y` runs from 0 without a break."""

    @abstractmethod
    def rank(self, model: Model, x: Values) -> Values: ...

    def learn(self, training: Training, settings: Settings, progress: Progress) -> Model:
        count, y = len(training.labels), training.y
        if (
            not 2 <= count <= MOST_SOURCES
            or (count * np.bincount(y).max() if settings["smote"] else len(y)) > MOST_SPECTRA
        ):
            raise InputError(
                f"this method takes 2 to {MOST_SOURCES} sources and {MOST_SPECTRA:,} spectra, synthetic ones included; "
                "use the default method"
            )
        recipe, rounds = recipe_of(settings), training.folds(3)
        treated = treat(training.spectra, training.bands, recipe)
        ranking, closeness = np.full((2, len(y), count), -np.inf)
        for done, (train, test) in enumerate(rounds):
            progress(done / (len(rounds) + 1), "Scoring held-out references")
            scores = self.score(self._fold(treated[train], y[train], count, settings, quiet), treated[test])
            ranking[test], closeness[test] = scores.ranking, scores.closeness
        model = self._fold(treated, y, count, settings, stage(progress, len(rounds), len(rounds) + 1))
        held_out = Scores(ranking, closeness) if rounds else self.score(model, treated).without(y)
        steps = [f"{recipe}", f"scaling {settings['scaling']}"]
        steps += [f"PCA to {model['components'].shape[1]} components"] if "components" in model else []
        steps += [f"SMOTE ({model['synthetic']:,} synthetic spectra)"] if settings["smote"] else []
        own = {"recipe": asdict(recipe), "chosen": f"Preprocessing: {'; '.join(steps)}."}
        return model | calibrate(held_out, y, unknown_rate=UNKNOWN_RATE).stored() | own

    def fit_ranking(self, treated: Values, y: Indices, count: int, settings: Settings, progress: Progress) -> Model:
        """PCA and SMOTE run side by side: each starts from the real spectra, and then all are projected."""
        steps = fit_steps(treated, settings)
        sources, numbers = np.unique(y, return_inverse=True)
        x = scaled(steps, treated)
        x, numbers = oversampled(x, numbers) if settings["smote"] else (x, numbers)
        trained = self.train(projected(steps, x), numbers, progress) if len(sources) > 1 else {}
        return steps | trained | {"sources": sources, "count": count, "synthetic": len(x) - len(y)}

    def ranking(self, model: Model, treated: Values) -> Values:
        ranking = np.full((len(treated), model["count"]), -np.inf)
        sources = model["sources"]
        ranking[:, sources] = self.rank(model, projected(model, scaled(model, treated))) if len(sources) > 1 else 0
        return ranking

    def _fold(self, treated: Values, y: Indices, count: int, settings: Settings, progress: Progress) -> Model:
        model = self.fit_ranking(treated, y, count, settings, progress)
        return model | fit_discriminant(scaled(model, treated), y, count=count).stored()

    def score(self, model: Model, treated: Values) -> Scores:
        return Scores(self.ranking(model, treated), Discriminant.restore(model).scores(scaled(model, treated)))

    def evidence(self, model: Model, treated: Values, sources: tuple[int, int], means: Values) -> Values:
        # Shapley values: from halfway between the two sources, stretches of the spectrum come in, in random orders.
        count, rng = min(WINDOWS, len(treated)), np.random.default_rng(SEED)
        window, gains = np.arange(len(treated)) * count // len(treated), np.zeros(count)
        for _ in range(ORDERS):
            turn = rng.permutation(count)
            shown = turn[window] < np.arange(count + 1)[:, None]
            ranking = self.ranking(model, np.where(shown, treated, means.mean(axis=0)))
            gains += np.diff(ranking[:, sources[0]] - ranking[:, sources[1]])[turn]
        return np.asarray((gains / ORDERS / np.bincount(window))[window])


class Decider(Classifier):
    """One whose estimator has a decision function."""

    def rank(self, model: Model, x: Values) -> Values:
        decision = model["estimator"].decision_function(x)
        return np.column_stack([-decision, decision]) / 2 if decision.ndim == 1 else decision


class Svm(Decider):
    title = "SVM"
    summary = f"{STEPS_SAID} fits a support vector machine with a radial kernel."

    def train(self, x: Values, y: Indices, progress: Progress) -> Model:
        from sklearn.svm import SVC

        return {"estimator": SVC().fit(x, y)}


class Logistic(Decider):
    title = "Logistic regression"
    summary = f"{STEPS_SAID} fits a logistic regression."

    def train(self, x: Values, y: Indices, progress: Progress) -> Model:
        from sklearn.linear_model import LogisticRegression

        return {"estimator": LogisticRegression(max_iter=1000).fit(x, y)}


class Forest(Classifier):
    title = "Random forest"
    summary = f"{STEPS_SAID} grows a random forest of 100 trees."

    def train(self, x: Values, y: Indices, progress: Progress) -> Model:
        from sklearn.ensemble import RandomForestClassifier

        return {"estimator": RandomForestClassifier(random_state=SEED).fit(x, y)}

    def rank(self, model: Model, x: Values) -> Values:
        return np.log(model["estimator"].predict_proba(x) + 0.01)  # one vote, so that none is ruled out
