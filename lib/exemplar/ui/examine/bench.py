"""The state of an examination or a comparison."""

from dataclasses import dataclass, field

from exemplar.lab.examine.results import Result
from exemplar.ui.state.forms import Form
from exemplar.ui.state.session import Memo
from exemplar.ui.state.trays import Tray
from exemplar.ui.widgets.options import Fields


@dataclass
class Items:
    """The questioned files and the dates that they bear. These stay when another collection of the kind is chosen."""

    tray: Tray = field(default_factory=Tray)
    dates: Fields = field(default_factory=Fields)
    reading: Fields = field(default_factory=Fields)  # columns for all the files, whenever they arrive
    arranging: bool = False
    begun: bool = False


@dataclass
class Bench:
    """All that belongs to one collection, such as the depths and logs of a well, and the result."""

    question: Form = field(default_factory=Form)  # the task, the claim and the method
    settings: Fields = field(default_factory=Fields)
    by_method: dict[str, Fields] = field(default_factory=dict)
    view: Fields = field(default_factory=Fields)
    result: Memo[Result] = field(default_factory=Memo)
    chosen: str = ""  # the object that is open, by its name, which outlasts a new result
    saving: Form = field(default_factory=Form)
    saved: dict[tuple[str, int], str] = field(default_factory=dict)  # case numbers, by result and finding
