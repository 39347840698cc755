"""A collection's own defaults: which it may keep, and whether an examination works with them."""

from dataclasses import replace

from exemplar.errors import DownloadNeededError, InputError
from exemplar.kinds import load_kind
from exemplar.lab.examine.examining import examine_items
from exemplar.lab.examine.fitting import Setup
from exemplar.lab.home import Lab
from exemplar.lab.library.browsing import references
from exemplar.options import Option, Settings
from exemplar.records import Progress, Task
from exemplar.store.collections import Collection


def kept_options(kind_name: str, method: str) -> dict[str, Option]:
    """The options for which a collection can keep a default, by the key under which it does."""
    kind = load_kind(kind_name)
    options = {option.name: option for option in (*kind.options, *(each for each in kind.columns if each.kept))}
    options |= {f"{method}.{option.name}": option for option in kind.method(method).options}
    return {key: option for key, option in options.items() if option.type not in ("file", "date")}


def with_defaults(collection: Collection, method: str, settings: Settings) -> Collection:
    keys = {option.name: (key, option) for key, option in kept_options(collection.kind, method).items()}
    stored = dict(collection.settings)
    for name, value in settings.items():
        if name not in keys:
            raise InputError(f"'{name}' is not a setting that a collection of this kind keeps")
        key, option = keys[name]
        stored[key] = option.convert(value)
        if stored[key] == option.default:
            del stored[key]
    return replace(collection, settings=stored)


def try_defaults(lab: Lab, proposed: Collection, method: str, progress: Progress) -> None:
    """Settings can be sound one by one and fail together or on these references, which only an examination shows."""
    if load_kind(proposed.kind).method(method).folds == 1:  # too slow to fit for a trial
        return
    fault = _fault(lab, proposed, method, progress)
    if fault and fault != _fault(lab, replace(proposed, settings={}), method, progress):
        raise InputError(f"these defaults were not saved, since no examination can be made with them: {fault}")


def _fault(lab: Lab, collection: Collection, method: str, progress: Progress) -> str:
    try:
        setup = Setup(lab, collection, method, download=False, progress=progress)
        task: Task = "identify" if "identify" in setup.kind.tasks else "verify"
        tried = setup.references.select(ids=[references(lab, collection.name, limit=1).rows[0].id])
        answer = examine_items(setup, task, tried)[0]
    except DownloadNeededError:
        return ""
    except InputError as error:
        return error.cause
    return answer.cause if isinstance(answer, InputError) else ""
