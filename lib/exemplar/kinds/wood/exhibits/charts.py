"""Charts of a wood model."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import altair as alt
import polars as pl

from exemplar.kinds.charts import QUESTIONED, REFERENCE
from exemplar.records import Exhibit

# Kilic (2025), tables 3 and 4: model, altered copies, minutes, precision, recall, F1 and accuracy.
PUBLISHED = (
    ("DeiT", False, 12.32, 0.9538, 0.9315, 0.9208, 0.9315),
    ("ViT", False, 12.30, 0.9610, 0.9464, 0.9401, 0.9464),
    ("BEiT", False, 13.55, 0.9536, 0.9345, 0.9206, 0.9345),
    ("Swin", False, 4.53, 0.9603, 0.9435, 0.9330, 0.9435),
    ("DeiT", True, 19.44, 0.9911, 0.9851, 0.9820, 0.9851),
    ("ViT", True, 19.24, 0.9955, 0.9940, 0.9939, 0.9940),
    ("BEiT", True, 21.04, 0.9779, 0.9643, 0.9607, 0.9643),
    ("Swin", True, 10.06, 0.9913, 0.9821, 0.9790, 0.9821),
)
LEGEND = alt.Legend(title=None, orient="top", labelLimit=300)


def loss_curve(history: Sequence[Mapping[str, float]]) -> Exhibit:
    losses = ["training loss", "validation loss"]
    table = pl.DataFrame(history).unpivot(losses, index=["epoch", "learning rate"], value_name="loss")
    chart = (
        alt.Chart(table)
        .mark_line(point=True)
        .encode(
            alt.X("epoch:O", title="Epoch", axis=alt.Axis(labelAngle=0)),
            alt.Y("loss:Q", title="Loss (cross-entropy, nats; lower is better)", scale=alt.Scale(zero=False)),
            alt.Color("variable:N", legend=LEGEND, scale=alt.Scale(domain=losses, range=[REFERENCE, QUESTIONED])),
            tooltip=["epoch", alt.Tooltip("loss", format=".3f"), "learning rate"],
        )
    )
    kept = min(history, key=lambda each: each["validation loss"])["epoch"]
    return Exhibit("Fine-tuning", chart, f"The weights after epoch {kept} had the lowest validation loss.")


class Run(NamedTuple):
    """One training, and the species that it named for each test image."""

    augmented: bool
    minutes: float
    named: Sequence[str]


def runs_table(model: str, truth: Sequence[str], runs: Sequence[Run]) -> Exhibit:
    from sklearn.metrics import accuracy_score, precision_recall_fscore_support

    rows = []
    for run in runs:
        scores = precision_recall_fscore_support(truth, run.named, average="weighted", zero_division=0)[:3]
        figures = (round(float(each), 4) for each in (*scores, accuracy_score(truth, run.named)))
        rows.append(("These references", model, run.augmented, round(run.minutes, 2), *figures))
    rows += [("Kilic 2025", *each) for each in PUBLISHED]
    headings = ("Images", "Model", "Altered copies", "Duration (min)", "Precision", "Recall", "F1", "Accuracy")
    table = pl.DataFrame(rows, headings, orient="row")
    table = table.with_columns(pl.col("Altered copies").replace_strict({True: "yes", False: "no"}))
    caption = (
        f"The first rows are trainings on this machine, tested on {len(truth):,} held-out references; precision, "
        "recall and F1 are weighted by species, and higher is better. The others are the paper's tables 3 and 4: "
        "112 species, split by image, on other hardware."
    )
    return Exhibit("Precision, recall and duration", table, caption)
