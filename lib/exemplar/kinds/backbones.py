"""Methods that rest on the pretrained backbone."""

from typing import ClassVar

from exemplar.evidence.engine import Method
from exemplar.learning.backbone import BACKBONE
from exemplar.options import Option, Settings


class BackboneMethod(Method):
    """A method whose features come from the frozen backbone that the user chooses."""

    options: ClassVar[tuple[Option, ...]] = (BACKBONE,)

    def weights(self, settings: Settings) -> tuple[str, ...]:
        return (settings["backbone"],)
