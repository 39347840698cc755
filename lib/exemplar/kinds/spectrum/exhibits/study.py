"""The Methods page: what each step of preprocessing is worth on the user's own references."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from exemplar.evidence.training import Training, in_content_order
from exemplar.kinds.spectrum.axes import Bands
from exemplar.kinds.spectrum.exhibits.charts import SOURCE_COLOURS, components_chart, spectra_chart
from exemplar.kinds.spectrum.exhibits.finding import before_and_after, quantity_title, two_components
from exemplar.kinds.spectrum.instruments import principal_bands
from exemplar.kinds.spectrum.methods.base import Spectra, SpectrumMethod
from exemplar.kinds.spectrum.methods.classifiers import MOST_SOURCES, Forest, Logistic, Published, Svm
from exemplar.kinds.spectrum.methods.pipeline import STEPS, WINDOW, Steps, oversampled, recipe_of
from exemplar.kinds.spectrum.methods.treatment import Recipe, treat
from exemplar.kinds.spectrum.methods.tuned import choose, losses, recipes, try_choices
from exemplar.options import Settings, settle
from exemplar.readers.spectra.curves import Values
from exemplar.records import Exhibit, Progress, References, quiet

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


def study(method: SpectrumMethod[Any], references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
    training = Training.of(in_content_order(references.select()))
    training = training.only(np.flatnonzero(training.y < MOST_SOURCES // 3))
    bands, steps = principal_bands(training, settings.get("exclude") or ""), settle(STEPS, settings)
    spectra = Spectra.of(training, bands).sample(MOST_STUDIED)
    basis = f"On {len(spectra.y):,} references, split by {training.split}."

    exhibits, recipe = [], recipe_of(steps) if isinstance(method, Published) else recipes(bands)[0]
    if len(spectra.labels) > 1 and spectra.folds(5):
        classifiers: list[Published] = [Svm(), Forest(), Logistic()]
        if not isinstance(method, Published):
            recipe, table = _choices(spectra, basis)
            exhibits.append(table)
        elif type(method) not in map(type, classifiers):
            classifiers.append(method)
        caption = f"Percent of held-out spectra named rightly. {basis} Every step is fitted inside the training folds."
        exhibits.append(
            Exhibit("With and without each step", with_and_without(classifiers, spectra, progress), caption)
        )
    sources = {spectra.labels[i]: spectra.values[spectra.y == i] for i in spectra.largest(len(SOURCE_COLOURS))}
    return [*exhibits, *before_and_after(bands, recipe, sources), _residual(bands, sources), *_smote(spectra, steps)]


def _residual(bands: Bands, sources: Mapping[str, Values]) -> Exhibit:
    removed = {label: each - treat(each, bands, Recipe(window=WINDOW)) for label, each in sources.items()}
    caption = (
        f"Each spectrum less itself after Savitzky-Golay smoothing over {WINDOW} bands, as in figure 8 of Su et al. "
        "Wide shading is noise. Where a source's mean line leaves zero, smoothing blunts a real band."
    )
    return Exhibit("What smoothing removes", spectra_chart(bands, removed, f"{quantity_title(bands)} removed"), caption)


def with_and_without(classifiers: list[Published], spectra: Spectra, progress: Progress) -> pl.DataFrame:
    rounds, y, rows = spectra.folds(5), spectra.y, []
    for done, (name, changes) in enumerate(VARIANTS.items()):
        settings = settle(STEPS, changes)
        treated, row = treat(spectra.values, spectra.bands, recipe_of(settings)), dict[str, object](Steps=name)
        for classifier in classifiers:
            right = []
            for train, test in rounds:
                progress(done / len(VARIANTS), f"{name}: {classifier.title}")
                model = classifier.pipeline(treated[train], y[train], len(spectra.labels), settings, quiet)
                right.append(classifier.rank(model, treated[test])[0].argmax(axis=1) == y[test])
            row[f"{classifier.title} (%)"] = round(100 * float(np.concatenate(right).mean()), 1)
        rows.append(row)
    return pl.DataFrame(rows)


def _choices(spectra: Spectra, basis: str) -> tuple[Recipe, Exhibit]:
    tried, truth = try_choices(spectra, quiet)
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


def _smote(spectra: Spectra, settings: Settings) -> list[Exhibit]:
    treated, real = treat(spectra.values, spectra.bands, recipe_of(settings)), len(spectra.y)
    x, y = oversampled(Steps.of(treated, {**settings, "pca": False}).scaled(treated), spectra.y)
    points = two_components(x, real)
    named = np.argsort(np.bincount(spectra.y), kind="stable")[: len(SOURCE_COLOURS)].tolist()
    before, after = (
        components_chart(points[:count], y[:count], spectra.labels, named, real=real, domain=points)
        for count in (real, len(y))
    )
    caption = "The references after the published preprocessing, with the smallest sources in colour."
    if len(y) == real:
        return [Exhibit("PCA before and after SMOTE", before, f"{caption} SMOTE has nothing to add to these sources.")]
    added = f"SMOTE adds {len(y) - real:,} synthetic spectra, each between two real ones. The axes are the same."
    return [Exhibit("PCA before SMOTE", before, caption), Exhibit("PCA after SMOTE", after, added)]
