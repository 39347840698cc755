"""What shows why a wood finding came out as it did."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from exemplar.kinds.pictures import heat_overlay, side_by_side, to_image
from exemplar.kinds.tasks.examining import Examination
from exemplar.kinds.wood.methods.base import WoodMethod, WoodModel
from exemplar.kinds.wood.reading import is_blank, stated_scale
from exemplar.readers.images import load_image
from exemplar.records import Exhibit, Measurement


def picture(measurement: Measurement) -> Image.Image:
    """The measured region, in colour."""
    return to_image(load_image(measurement, colour=True).pixels)


def short_name(measurement: Measurement) -> str:
    return measurement.specimen or measurement.item.rpartition("/")[2]


def finding_exhibits(method: WoodMethod[WoodModel], examination: Examination, index: int) -> list[Exhibit]:
    model, measurement, finding = examination.model, examination.questioned[index], examination.findings[index]
    questioned, first = picture(measurement), finding.candidates[0].label
    ids = [each["id"] for each in finding.details["nearest"]]
    nearest = sorted(examination.references.select(ids=ids), key=lambda each: ids.index(each.id))

    def beside(references: Sequence[Measurement]) -> Image.Image:
        return side_by_side(
            [questioned, *map(picture, references)],
            [f"Questioned\n{short_name(measurement)}", *(f"{each.label}\n{short_name(each)}" for each in references)],
        )

    caption = f"The questioned image and the most alike of {first}, each fitted to one height."
    if first not in finding.shortlist:
        caption += " This species is excluded: they are only the least unlike."
    exhibits = [Exhibit("Nearest references", beside([each for each in nearest if each.label == first]), caption)]
    if not is_blank(measurement) and len(model.labels) > 1:
        pull = np.maximum(method.drivers(model, measurement, model.labels.index(first), examination.settings), 0)
        marked = heat_overlay(questioned, pull / (np.quantile(pull, 0.99) or 1))
        caption = (
            f"Orange marks the parts that spoke most for {first}. The map is relative, so some part is always marked. "
            "If it marks a crack, a scale bar or glare, choose a region without it and examine again."
        )
        scale = stated_scale(measurement)
        mm_per_px = scale and scale / 1000 * int(measurement.features["size"][0]) / marked.width
        layers = {"Questioned": questioned, f"For {first}": marked}
        exhibits.append(Exhibit("Regions that drove the finding", marked, caption, mm_per_px, layers))
    if rivals := [each for each in nearest if each.label != first]:
        exhibits.append(Exhibit("The next candidates", beside(rivals), "The most alike reference of each."))
    return exhibits + method.model_exhibits(model)
