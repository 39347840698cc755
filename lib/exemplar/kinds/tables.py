"""Tables that a curator imports once for the whole lab, and that findings then cite."""

from dataclasses import dataclass
from pkgutil import resolve_name

from exemplar.options import Option
from exemplar.records import Exhibit, File


@dataclass(frozen=True, kw_only=True)
class LabTable(Option):
    """A file option whose default is the lab's current table of that name."""

    template: str  # a small CSV that shows its columns
    viewer: str  # "module:function", from a File to an Exhibit

    def show(self, file: File) -> Exhibit:
        """The table as it was understood, with a caption that sums it up. Raises InputError for a bad one."""
        exhibit: Exhibit = resolve_name(self.viewer)(file)
        return exhibit
