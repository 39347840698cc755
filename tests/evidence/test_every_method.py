"""The checks that every method of every kind must pass, on a few references from its kind's example."""

import csv
from dataclasses import replace
from itertools import count
from statistics import mode

import numpy as np
import pytest
from PIL import Image

import exemplar
from exemplar.errors import InputError
from exemplar.evidence.engine import Answer
from exemplar.kinds import KINDS, load_kind
from exemplar.lab.examine.fitting import Setup
from exemplar.lab.library.examples import example_name
from exemplar.lab.measuring import described
from exemplar.records import File, HeldReferences, Measurement, quiet

METHODS = [(kind, method) for kind in KINDS for method in load_kind(kind).methods]
SOURCES, EACH = 3, 4


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return exemplar.Lab(tmp_path_factory.mktemp("home"))


def quick_settings(method, folder, patch):
    """Slow learners are made small: the checks are about order and verdicts, not accuracy."""
    patch.setattr("exemplar.kinds.spectrum.methods.network.UPDATES", 30)
    if method != "finetune":
        return {}
    import transformers

    shape = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    transformers.ViTModel(transformers.ViTConfig(patch_size=56, **shape)).save_pretrained(folder)
    return {"model": str(folder), "epochs": 1, "augment": False}


class Trying:
    def __init__(self, setup, folder):
        self.setup, self.folder, self.task = setup, folder, "identify" if setup.kind.identifies else "verify"
        true = [each for each in setup.references.listed if each.columns.get("genuine") != "no"]
        endings = [each.file.name[-3:] for each in true]
        true = [each for each, ending in zip(true, endings, strict=True) if ending == mode(endings)]
        by_label = ([each for each in true if each.label == label] for label in setup.references.sources)
        sources = sorted(by_label, key=len, reverse=True)[:SOURCES]
        self.references = setup.references.select(ids=[each.id for own in sources for each in own[:-1][:EACH]])
        held = setup.references.select(ids=[own[-1].id for own in sources])
        self.questioned = [changed(each, specimen="") for each in held]
        self.usual = self.findings(self.references, [*self.questioned, self.references[0], self.foreign()])

    def findings(self, references, questioned):
        fitted = self.setup.fitting_engine.fit(references, quiet)
        questioned = [changed(each, specimen="") for each in questioned]
        answers = self.setup.engine.examine(fitted, self.task, questioned, HeldReferences(references), quiet)
        return [each.finding if isinstance(each, Answer) else each for each in answers]

    def foreign(self):
        """Noise, in the form of this kind's readings."""
        like, rng = self.references[0], np.random.default_rng(0)
        if "y" in like.features:
            return replace(like, content="", features={**like.features, "y": rng.random(len(like.features["y"]))})
        if "points" in like.features:
            path = self.folder / "noise.csv"
            with path.open("w", newline="") as stream:
                csv.writer(stream).writerows([["step_1", "angle_1", "step_2", "angle_2"], [0.71, 23, 0.83, 66]])
        else:
            path = self.folder / "noise.png"
            blots = Image.fromarray(rng.integers(2, size=(12, 16, 1), dtype=np.uint8).repeat(3, 2) * 255)
            blots.resize((400, 300), Image.Resampling.NEAREST).save(path)
        items = described(
            self.setup.kind.extractor,
            self.setup.kind.read(Measurement("noise", {"file": File(path.name, path)})),
            quiet,
        )
        if extractor := self.setup.method.extractor(self.setup.settings):
            items = described(extractor, items, quiet, extend=True)
        return changed(items[0], label=like.label) if isinstance(items[0], Measurement) else changed(like, label="")


def changed(each, **columns):
    return replace(each, columns={name: text for name, text in (dict(each.columns) | columns).items() if text})


def outcome(finding):
    ranked = [(each.label, round(each.probability or 0, 4), round(each.score, 4)) for each in finding.candidates]
    return finding.verdict, finding.shortlist, ranked, finding.details.get("log10_lr"), finding.error


@pytest.fixture(scope="module", params=METHODS, ids="-".join)
def trying(request, lab, tmp_path_factory):
    (kind, method), folder = request.param, tmp_path_factory.mktemp("method")
    if example_name(kind) not in [each.name for each in lab.collections()]:
        exemplar.add_example(lab, kind)
    with pytest.MonkeyPatch.context() as patch:
        setup = Setup(lab, lab.collection(example_name(kind)), method, quick_settings(method, folder, patch))
        patch.setattr(setup.method, "folds", min(setup.method.folds, 2))
        yield Trying(setup, folder)


def check_order_names_and_exact_copies(trying):
    numbers, first = count(1000), trying.references[0]
    renamed = [
        replace(changed(each, specimen=each.specimen[::-1]), item=f"other {number}", id=number)
        for each, number in zip([*trying.references[::-1], first], numbers, strict=False)
    ]
    found = trying.findings(renamed, trying.questioned[::-1])[::-1]
    assert list(map(outcome, found)) == list(map(outcome, trying.usual[:SOURCES]))


def check_saved_again(trying):
    again = [replace(changed(each, specimen=""), id=-each.id, content=each.content[::-1]) for each in trying.references]
    found = trying.findings(trying.references + again, trying.questioned)
    assert found[0].error.basis.split(" specimens")[0] == trying.usual[0].error.basis.split(" specimens")[0]
    assert all(
        usual.verdict == "no match"
        for each, usual in zip(found, trying.usual, strict=False)
        if each.verdict == "no match"
    )


def check_a_reference_as_the_questioned_item(trying):
    finding = trying.usual[SOURCES]
    assert finding.verdict != "no match"
    assert trying.references[0].item in " ".join([finding.reason, *finding.statements])


def check_a_foreign_item(trying):
    assert isinstance(trying.usual[-1], InputError) or trying.usual[-1].verdict != "match"


def check_one_or_two_sources(trying):
    """An item of the missing source is never matched. A method may refuse so few, in words."""
    absent = trying.questioned[-1]
    others = list(dict.fromkeys(each.label for each in trying.references if each.label != absent.label))
    for labels in (others[:1], others):
        try:
            [finding] = trying.findings(
                [e for e in trying.references if e.label in labels], [changed(absent, label=labels[0])]
            )
        except InputError as error:
            assert len(labels) == 1, error
        else:
            assert finding.verdict != "match"


def check_a_reading_under_two_labels(trying):
    first = trying.references[0]
    other = next(each for each in trying.references if each.label != first.label)
    misfiled = replace(first, id=-1, columns=changed(other, specimen="misfiled").columns)
    [finding] = trying.findings([*trying.references, misfiled], [changed(first, label=other.label)])
    assert finding.verdict == "inconclusive"
    assert trying.task == "verify" or {first.label, other.label} <= set(finding.shortlist)


def check_what_every_finding_carries(trying):
    for finding in trying.usual[:SOURCES]:
        assert finding.headline and finding.reason and finding.error.basis
        assert (finding.verdict == "no match") == (not finding.shortlist) or trying.task == "verify"
        assert finding.verdict == "match" or all((each.probability or 0) <= 0.9 for each in finding.candidates)


CHECKS = [check for name, check in globals().items() if name.startswith("check_")]


def test_every_check(trying, subtests):
    # One test a method, so that one process measures and fits for it.
    for check in CHECKS:
        with subtests.test(check.__name__):
            check(trying)
