"""What the kinds that measure images share."""

from collections.abc import Iterator

from exemplar.errors import InputError
from exemplar.kinds.base import Kind
from exemplar.records import Measurement, Preview


class ImageKind(Kind):
    """A kind whose measurement is an image, or a page of one."""

    def read(self, given: Measurement) -> Iterator[Measurement | InputError]:
        from exemplar.readers.images import image_pages, is_image

        if not is_image(given.file):
            from exemplar.readers.formats import TABLE_ENDINGS
            from exemplar.readers.tables.grids import read_grids

            if given.file.name.casefold().endswith(TABLE_ENDINGS):
                read_grids(given.file, {})  # a table that cannot be read says why
                raise InputError("a table needs a column headed file, which names each image", given.file.name)
        return image_pages(given)

    def preview(self, measurement: Measurement, longest: int) -> Preview:
        from exemplar.readers.images import preview_image

        return preview_image(measurement, longest)
