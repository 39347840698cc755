"""The default method: a sheet is a set of marks, tried on both faces against the marks that recur in each lot."""

from collections.abc import Sequence

import numpy as np

from exemplar.evidence.rates import Rates
from exemplar.evidence.shortlists.limits import Limits
from exemplar.evidence.shortlists.method import Identifier, Scores
from exemplar.evidence.training import Indices, Training, in_content_order
from exemplar.kinds.paper.fabrics.catalogue import Catalogue, learn_catalogue, relearn
from exemplar.kinds.paper.methods.scoring import pool_sheets, score_sheets
from exemplar.options import Settings
from exemplar.records import Exhibit, Measurement, Progress, References

# The scores are likelihood ratios, and a wrong hypothesis gives one above t at most once in t (Markov's inequality).
# These factors turn each promised rate into odds; benchmarks/paper_robustness.py shows that the rates then hold.
NEAR_ODDS, LEAD_ODDS, FAR_ODDS = 0.6, 2.0, 0.5


class Lattice(Identifier[Catalogue]):
    summary = (
        "Treats a sheet as a set of marks, whatever their ranks, and lays it on the marks that recur in each lot, on "
        "both faces and at any turn. Rare marks count for most, and floc noise for nothing."
    )
    citation = "Lee et al. 2025, doi:10.15376/biores.20.4.9208-9225 (dating paper by its wire marks)"
    version = 2

    def fit(self, training: Training, settings: Settings, progress: Progress) -> Catalogue:
        return learn_catalogue(training, progress)

    def update(self, earlier: Catalogue, training: Training, settings: Settings, progress: Progress) -> Catalogue:
        return learn_catalogue(training, progress, earlier)

    def refit(self, model: Catalogue, training: Training, settings: Settings) -> Catalogue:
        return relearn(model, training)

    def score(self, model: Catalogue, questioned: Sequence[Measurement], settings: Settings) -> list[Scores]:
        return list(score_sheets(model, questioned))

    def pool(self, model: Catalogue, readings: Sequence[Measurement], scores: Sequence[Scores]) -> Scores:
        return pool_sheets(model, readings, scores)

    def families(self, model: Catalogue) -> Indices:
        return model.families

    def prior(self, rates: Rates, sources: int) -> Limits:
        near, lead, far = np.log([NEAR_ODDS / rates.near, LEAD_ODDS / rates.lead, FAR_ODDS / rates.far]).tolist()
        return Limits(near, lead, -far, temperature=1.0)

    def study(self, references: References, settings: Settings, progress: Progress) -> list[Exhibit]:
        from exemplar.kinds.paper.exhibits.maps import pattern_map

        return [pattern_map(learn_catalogue(Training.of(in_content_order(references.select())), progress))]
