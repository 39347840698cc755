"""What an image's file says of its scale, and whether that can be trusted."""

import math
from dataclasses import dataclass

from PIL import ExifTags, Image

Pair = tuple[float, float]  # across and down

PLACEHOLDER_DPI = (72, 96)  # what software writes when it knows nothing
CAMERA_DPI = (180, 240, 300, 314, 350)  # a maker's habit, as a camera cannot know how far away its subject was
LEAST_DPI = 25
SAME = 0.005  # resolutions this close differ only by rounding, as of a page's size or of dots per centimetre
MOST_STRETCH = 8  # a fax has 2; far more is a damaged tag
INCHES = {2: 1.0, 3: 2.54}  # by EXIF's ResolutionUnit; 1 means that there is none
NO_TAG = "the file gives no resolution that can be trusted"


@dataclass(frozen=True)
class Resolution:
    dpi: float | None  # along the finer axis, which is that of the pixels once they are square
    doubt: str = NO_TAG  # why there is none
    aspect: float = 1  # a stored pixel's height over its width

    @property
    def stretch(self) -> Pair:
        """What makes the pixels square. They are stretched and never shrunk, so that no detail is lost."""
        return 1 / min(self.aspect, 1), max(self.aspect, 1)


def judged(dpi: Pair | None, *, in_inches: bool = True) -> Resolution:
    """From a tag. One without a unit still gives the shape of the pixels."""
    if dpi is None or not all(0 < each < math.inf for each in dpi) or max(dpi) > MOST_STRETCH * min(dpi):
        return Resolution(None)
    aspect = 1 if math.isclose(*dpi, rel_tol=SAME) else dpi[0] / dpi[1]
    if not in_inches or max(dpi) <= 1:
        return Resolution(None, aspect=aspect)
    if round(max(dpi)) in PLACEHOLDER_DPI or min(dpi) < LEAST_DPI:
        doubt = f"the file says {max(dpi):.0f} dpi, which cameras and screens write whatever the true scale"
        return Resolution(None, doubt, aspect)
    return Resolution(max(dpi), "", aspect)


def agreed(first: Resolution, second: Resolution) -> Resolution:
    """Where a file states its resolution twice. A placeholder yields, and two real ones must agree."""
    if first.dpi and second.dpi:
        if math.isclose(first.dpi, second.dpi, rel_tol=SAME) and math.isclose(
            first.aspect, second.aspect, rel_tol=SAME
        ):
            return first
        doubt = f"the file gives two resolutions that disagree, {_text(first)} and {_text(second)} dpi"
        return Resolution(None, doubt, first.aspect)
    return max(first, second, key=lambda each: (bool(each.dpi), each.aspect != 1, each.doubt != NO_TAG))


def tagged(image: Image.Image) -> Resolution:
    """From the format's own header and from EXIF. Pillow's `dpi` mixes the two, and drops EXIF's second axis."""
    info, exif = image.info, image.getexif()
    if "jfif_density" in info:
        scale = {1: 1.0, 2: 2.54}.get(info["jfif_unit"])
        header = judged(_pair(info["jfif_density"], scale or 1), in_inches=bool(scale))
    elif image.format in ("PNG", "BMP"):
        header = judged(_pair(info.get("dpi") or info.get("aspect")), in_inches="dpi" in info)
    else:
        header = Resolution(None)
    across = exif.get(ExifTags.Base.XResolution)
    # TIFF's standard makes inches the default, and scanners rely on it. Elsewhere a missing unit is a careless writer.
    scale = INCHES.get(exif.get(ExifTags.Base.ResolutionUnit, 2 if image.format == "TIFF" else 1))
    pair = _pair((across, exif.get(ExifTags.Base.YResolution, across)), scale or 1)
    found = agreed(header, judged(pair, in_inches=bool(scale)))
    if found.dpi and round(found.dpi) in CAMERA_DPI:
        lens = exif.get_ifd(ExifTags.IFD.Exif)
        if ExifTags.Base.FNumber in lens or ExifTags.Base.FocalLength in lens:
            return Resolution(None, f"this is a photograph, whose {found.dpi:.0f} dpi say nothing of its scale")
    return found


def _pair(values: object, scale: float = 1) -> Pair | None:
    try:
        across, down = (scale * float(each) for each in values)  # type: ignore[attr-defined]
    except (TypeError, ValueError, ZeroDivisionError):  # absent, or damaged
        return None
    return across, down


def _text(resolution: Resolution) -> str:
    dpi, aspect = resolution.dpi or 0, resolution.aspect
    return f"{dpi:.0f}" if aspect == 1 else f"{dpi * min(aspect, 1):.0f} x {dpi / max(aspect, 1):.0f}"
