"""The Methods page: what each step of preprocessing is worth on the user's own references."""

import numpy as np
import polars as pl

from exemplar.kinds.spectrum.axes import collection_bands
from exemplar.kinds.spectrum.charts import SOURCE_COLOURS, components_chart
from exemplar.kinds.spectrum.classifiers import MOST_SOURCES, Classifier, Forest, Logistic, Svm
from exemplar.kinds.spectrum.exhibits import before_and_after, two_components
from exemplar.kinds.spectrum.method import SpectrumMethod, Training
from exemplar.kinds.spectrum.pipeline import STEPS, fit_steps, oversampled, recipe_of, scaled
from exemplar.kinds.spectrum.treatment import Recipe, treat
from exemplar.kinds.spectrum.tuned import choose, losses, recipes, try_choices
from exemplar.learning.splits import specimen_groups
from exemplar.options import Settings, settle
from exemplar.records import SEED, Exhibit, Progress, References, quiet

MOST_STUDIED = 1500  # references
OFF = {"smooth": False, "derivative": False, "scaling": "none", "pca": False, "smote": False}
VARIANTS: dict[str, Settings] = {
    "Every step": {},
    "Without smoothing": {"smooth": False},
    "Without the derivative": {"derivative": False},
    "Without scaling": {"scaling": "none"},
    "Without PCA": {"pca": False},
    "Without SMOTE": {"smote": False},
    "No step": OFF,
}


def study(method: SpectrumMethod, references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
    rng, measurements = np.random.default_rng(SEED), references.select()
    bands = collection_bands(measurements, settings.get("exclude") or "")
    labels = set(rng.permutation(list(references.sources))[: MOST_SOURCES // 3])
    measurements = [each for each in measurements if each.label in labels]
    measurements = [measurements[index] for index in np.sort(rng.permutation(len(measurements))[:MOST_STUDIED])]
    training, steps = Training.of(measurements, bands), settle(STEPS, settings)
    basis = f"On {len(measurements):,} references, split by {specimen_groups(measurements)[1]}."

    exhibits, recipe = [], recipe_of(steps) if isinstance(method, Classifier) else recipes(bands)[0]
    if len(training.labels) > 1 and training.folds(5):
        classifiers: list[Classifier] = [Svm(), Forest(), Logistic()]
        if not isinstance(method, Classifier):
            recipe, table = _choices(training, basis)
            exhibits.append(table)
        elif type(method) not in map(type, classifiers):
            classifiers.append(method)
        caption = f"Percent of held-out spectra named rightly. {basis} Every step is fitted inside the training folds."
        exhibits.append(
            Exhibit("With and without each step", with_and_without(classifiers, training, progress), caption)
        )
    largest = training.largest(len(SOURCE_COLOURS))
    exhibits += before_and_after(
        bands, recipe, {training.labels[i]: training.spectra[training.y == i] for i in largest}
    )
    return exhibits + _smote(training, steps)


def with_and_without(classifiers: list[Classifier], training: Training, progress: Progress) -> pl.DataFrame:
    rounds, y, rows = training.folds(5), training.y, []
    for done, (name, changes) in enumerate(VARIANTS.items()):
        settings = settle(STEPS, changes)
        treated, row = treat(training.spectra, training.bands, recipe_of(settings)), dict[str, object](Steps=name)
        for classifier in classifiers:
            right = []
            for train, test in rounds:
                progress(done / len(VARIANTS), f"{name}: {classifier.title}")
                model = classifier.fit_ranking(treated[train], y[train], len(training.labels), settings, quiet)
                right.append(classifier.ranking(model, treated[test]).argmax(axis=1) == y[test])
            row[f"{classifier.title} (%)"] = round(100 * float(np.concatenate(right).mean()), 1)
        rows.append(row)
    return pl.DataFrame(rows)


def _choices(training: Training, basis: str) -> tuple[Recipe, Exhibit]:
    tried, truth = try_choices(training, quiet)
    chosen = choose(tried, truth)
    ranked = sorted(tried, key=lambda choice: (choice != chosen, losses(tried[choice], truth).mean()))
    best = {choice.recipe: choice for choice in reversed(ranked)}
    rows = []
    for choice in sorted(best.values(), key=ranked.index):
        right = float((tried[choice].argmax(axis=1) == truth).mean())
        overlap = float(losses(tried[choice], truth).mean()) - (1 - right)
        rows.append((str(choice.recipe), choice.form, round(100 * right, 1), round(100 * max(overlap, 0), 1)))
    table = pl.DataFrame(rows, ["Preprocessing", "Best model", "Named rightly (%)", "Overlap (%)"], orient="row")
    caption = (
        f"The first row was chosen. {basis} Overlap is how often a wrong source fits one spectrum better than the "
        "right source fits another. These figures guided the choice, so they flatter it; quote a validation instead."
    )
    return chosen.recipe, Exhibit("What the default method tried", table, caption)


def _smote(training: Training, settings: Settings) -> list[Exhibit]:
    treated, real = treat(training.spectra, training.bands, recipe_of(settings)), len(training.y)
    x, y = oversampled(scaled(fit_steps(treated, {**settings, "pca": False}), treated), training.y)
    points = two_components(x, real)
    named = np.argsort(np.bincount(training.y), kind="stable")[: len(SOURCE_COLOURS)].tolist()
    before, after = (
        components_chart(points[:count], y[:count], training.labels, named, real=real, domain=points)
        for count in (real, len(y))
    )
    caption = "The references after the published preprocessing, with the smallest sources in colour."
    if len(y) == real:
        return [Exhibit("PCA before and after SMOTE", before, f"{caption} SMOTE has nothing to add to these sources.")]
    added = f"SMOTE adds {len(y) - real:,} synthetic spectra, each between two real ones. The axes are the same."
    return [Exhibit("PCA before SMOTE", before, caption), Exhibit("PCA after SMOTE", after, added)]
