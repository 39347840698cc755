"""The methods of Su et al. (2025): their preprocessing, then one of four classifiers."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from exemplar.errors import InputError
from exemplar.evidence.training import Indices
from exemplar.kinds.spectrum.methods.base import EXCLUDE, Learned, Spectra, SpectrumMethod
from exemplar.kinds.spectrum.methods.pipeline import STEPS, Steps, oversampled, recipe_of
from exemplar.kinds.spectrum.methods.treatment import treat
from exemplar.learning.discriminant import Discriminant, fit_discriminant
from exemplar.options import Option, Settings
from exemplar.readers.spectra.curves import Values
from exemplar.records import SEED, Progress

MOST_SOURCES, MOST_SPECTRA = 300, 30_000
WINDOWS, ORDERS = 40, 16  # stretches of the spectrum whose say is measured, and how many times
STEPS_SAID = "Smooths, differentiates and scales the spectra, reduces them by PCA and balances them by SMOTE, then"


@dataclass(frozen=True)
class Pipeline:
    steps: Steps
    estimator: Any
    sources: Indices  # that the estimator's classes stand for
    synthetic: int
    # An estimator only ranks sources, so how close a spectrum comes is measured by a discriminant beside it.
    discriminant: Discriminant


class Published(SpectrumMethod[Pipeline]):
    title: ClassVar[str]
    citation = "Su et al. (2025), BioResources 20(3), 6317-6337, doi:10.15376/biores.20.3.6317-6337"
    options: ClassVar[tuple[Option, ...]] = (*STEPS, EXCLUDE)
    folds = 3

    @abstractmethod
    def train(self, x: Values, y: Indices, progress: Progress) -> Any:
        """`y` runs from 0 without a break."""

    def decide(self, estimator: Any, x: Values) -> Values:
        decision = estimator.decision_function(x)
        return np.column_stack([-decision, decision]) / 2 if decision.ndim == 1 else decision

    def learn(
        self, spectra: Spectra, settings: Settings, progress: Progress, tuned: Learned[Pipeline] | None
    ) -> Learned[Pipeline]:
        count, y, recipe = len(spectra.labels), spectra.y, recipe_of(settings)
        size = count * np.bincount(y).max() if settings["smote"] else len(y)
        if not 2 <= count <= MOST_SOURCES or size > MOST_SPECTRA:
            raise InputError(
                f"this method takes 2 to {MOST_SOURCES} sources and {MOST_SPECTRA:,} spectra, synthetic ones included; "
                "use the default method"
            )
        fitted = self.pipeline(treat(spectra.values, spectra.bands, recipe), y, count, settings, progress)
        steps, components = [f"{recipe}", f"scaling {settings['scaling']}"], fitted.steps.components
        steps += [] if components is None else [f"PCA to {components.shape[1]} components"]
        steps += [f"SMOTE ({fitted.synthetic:,} synthetic spectra)"] if settings["smote"] else []
        return Learned(recipe, fitted, f"Preprocessing: {'; '.join(steps)}.")

    def pipeline(self, treated: Values, y: Indices, count: int, settings: Settings, progress: Progress) -> Pipeline:
        """PCA and SMOTE run side by side: each starts from the real spectra, and then all are projected."""
        steps = Steps.of(treated, settings)
        sources, numbers = np.unique(y, return_inverse=True)
        real = steps.scaled(treated)
        x, numbers = oversampled(real, numbers) if settings["smote"] else (real, numbers)
        estimator = self.train(steps.projected(x), numbers, progress) if len(sources) > 1 else None
        return Pipeline(steps, estimator, sources, len(x) - len(y), fit_discriminant(real, y, count=count))

    def rank(self, classifier: Pipeline, treated: Values) -> tuple[Values, Values]:
        x, estimator = classifier.steps.scaled(treated), classifier.estimator
        closeness = classifier.discriminant.scores(x).astype(float)
        ranking = np.full_like(closeness, -np.inf)
        ranking[:, classifier.sources] = (
            0 if estimator is None else self.decide(estimator, classifier.steps.projected(x))
        )
        return ranking, closeness

    def evidence(self, classifier: Pipeline, treated: Values, sources: tuple[int, int], means: Values) -> Values:
        # Shapley values: from halfway between the two sources, stretches of the spectrum come in, in random orders.
        count, rng = min(WINDOWS, len(treated)), np.random.default_rng(SEED)
        window, gains = np.arange(len(treated)) * count // len(treated), np.zeros(count)
        for _ in range(ORDERS):
            turn = rng.permutation(count)
            shown = turn[window] < np.arange(count + 1)[:, None]
            ranking = self.rank(classifier, np.where(shown, treated, means.mean(axis=0)))[0]
            gains += np.diff(ranking[:, sources[0]] - ranking[:, sources[1]])[turn]
        return np.asarray((gains / ORDERS / np.bincount(window))[window])


class Svm(Published):
    title = "SVM"
    summary = f"{STEPS_SAID} fits a support vector machine with a radial kernel."

    def train(self, x: Values, y: Indices, progress: Progress) -> Any:
        from sklearn.svm import SVC

        return SVC().fit(x, y)


class Logistic(Published):
    title = "Logistic regression"
    summary = f"{STEPS_SAID} fits a logistic regression."

    def train(self, x: Values, y: Indices, progress: Progress) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(max_iter=1000).fit(x, y)


class Forest(Published):
    title = "Random forest"
    summary = f"{STEPS_SAID} grows a random forest of 100 trees."

    def train(self, x: Values, y: Indices, progress: Progress) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(random_state=SEED).fit(x, y)

    def decide(self, estimator: Any, x: Values) -> Values:
        return np.log(estimator.predict_proba(x) + 0.01)  # one vote, so that none is ruled out
