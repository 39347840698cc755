"""The files that the user has brought, in their order, each with what was stated about it."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain, count, islice
from pathlib import Path, PurePosixPath

from exemplar.lab.home import Lab, Scratch
from exemplar.lab.intake import Arranged
from exemplar.readers.folders import walk
from exemplar.readers.names import disk_names, shown_name
from exemplar.ui.state.forms import Form
from exemplar.ui.state.session import fingerprint

WATCHED = 1000  # files of the inbox whose changes are noticed


@dataclass
class Tray:
    """Holds uploads, or one file or folder that is already in the home."""

    files: dict[str, Form] = field(default_factory=dict)  # by path within `root`; each form has the file's columns
    origin: str = ""  # the name of an example or of something in the inbox
    changes: int = 0
    _scratch: Scratch | None = None
    _outside: Path | None = None

    @property
    def root(self) -> Path:
        """The folder, or the one file, that is read."""
        if self._scratch:
            return self._scratch.path
        assert self._outside
        return self._outside

    @property
    def first(self) -> Path:
        return self.root / next(iter(self.files))

    @property
    def paths(self) -> Arranged:
        own = {name: {k: str(v).strip() for k, v in form.typed.items() if v} for name, form in self.files.items()}
        return Arranged(self.root, own)

    @property
    def version(self) -> str:
        """Differs once anything that is read has changed."""
        watched = [self._outside, *islice(self._outside.rglob("*"), WATCHED)] if self._outside else []
        stamps = [(path, path.stat().st_mtime_ns, path.stat().st_size) for path in watched]
        return fingerprint(self.paths, self.changes, stamps)

    def add(self, lab: Lab, uploads: Iterable[tuple[str, bytes]]) -> list[str]:
        """Gives the names that they have here. The same file given twice is kept once."""
        if self._scratch is None:
            self.clear()
            self._scratch = Scratch(lab)
        known, new, added = {shown_name(name): name for name in self.files}, dict[str, bytes](), []
        for name, content in uploads:
            if (twin := known.get(shown_name(name))) and (self.root / twin).read_bytes() == content:
                added.append(twin)
            else:
                new[_unused(shown_name(name), known, new)] = content
        for name, content in zip(disk_names([*self.files, *new])[len(self.files) :], new.values(), strict=True):
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content)
            self.files[name] = Form()
            added.append(name)
        self.changes += 1
        return added

    def point(self, origin: str, path: Path) -> None:
        self.clear()
        self.origin, self._outside = origin, path
        names = [each.relative_to(path).as_posix() for each in walk(path)] if path.is_dir() else [path.name]
        self.files = {name: Form() for name in names}

    def remove(self, name: str) -> None:
        """Of uploads only: a folder in the home is read whole."""
        if self._scratch and self.files.pop(name, None):
            (self.root / name).unlink()
            self.changes += 1
            if not self.files:
                self.clear()

    def clear(self) -> None:
        self.files, self.origin, self._scratch, self._outside = {}, "", None, None
        self.changes += 1

    def move(self, name: str, places: int) -> None:
        order = list(self.files)
        place = order.index(name)
        order.insert(max(place + places, 0), order.pop(place))
        self.files = {each: self.files[each] for each in order}

    def holding(self, item: str) -> str | None:
        """The file that an item or an error is about: "a.pdf, page 2" is in a.pdf, and "b.zip/c.png" in b.zip."""
        names = [name for name in self.files if f"{item},".startswith((f"{shown_name(name)},", f"{shown_name(name)}/"))]
        return max(names, key=len, default=None)

    def state(self, names: Iterable[str], columns: Mapping[str, str]) -> None:
        for name in names:
            self.files[name].fill(columns)


def _unused(name: str, *taken: Container[str]) -> str:
    """A finding cites files by name, so two of one name are told apart."""
    path = PurePosixPath(name)
    others = (str(path.with_stem(f"{path.stem} ({number})")) for number in count(2))
    return next(each for each in chain([name], others) if not any(each in names for names in taken))
