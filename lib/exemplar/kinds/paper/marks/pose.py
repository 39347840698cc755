"""Lay one set of marks on another: a sheet may lie turned or face down, and each sheet shrinks a little differently."""

from dataclasses import dataclass, replace

import numpy as np

from exemplar.kinds.paper.marks import Floats
from exemplar.kinds.paper.marks.align import Bools, Ints, Rows, Waves, runs

REACH = 3.5  # standard deviations within which two marks agree
VOTE = REACH**2 / 2  # of a pair that agrees exactly; about its log likelihood ratio
# How a sheet that was meant to lie square really lies: the share of sheets, and the standard deviation of their turn.
SQUARE_TURNS = ((0.5, np.radians(0.2)), (0.45, np.radians(2.0)))
ANY_TURN = 0.05  # the rest
# Near the edge of the machine's web, paper shrinks up to 3% more, but along one direction only.
EDGE_SHRINKAGE, EDGE_COST = 0.009, 2.0
ONE_WAY = 0.005  # the most by which scale and skew then differ; a shear is all skew
REFITS = 2


@dataclass(frozen=True)
class Pose(Rows):
    """For each row, the linear map that lays marks on their targets: mirror, turn, then z + scale z + skew conj(z)."""

    mirrored: Bools
    turn: Floats  # radians
    scale: Floats
    skew: Waves  # a stretch along one direction and as much shrinkage across it
    cost: Floats  # minus the log of the prior probability of a pose this close
    strain: Floats  # the squared size of scale and skew, in standard deviations
    gain: Floats  # the votes of the marks that agree, less the cost
    at_edge: Bools

    def apply(self, marks: Waves) -> Waves:
        turned = np.where(self.mirrored[:, None], marks.conj(), marks) * np.exp(1j * self.turn)[:, None]
        return turned * (1 + self.scale[:, None]) + self.skew[:, None] * turned.conj()

    def undo(self, targets: Waves) -> Waves:
        """Targets in the frame of the marks."""
        size, skew = 1 + self.scale[:, None], self.skew[:, None]
        turned = (size * targets - skew * targets.conj()) / (size**2 - np.abs(skew) ** 2)
        marks = turned * np.exp(-1j * self.turn)[:, None]
        return np.where(self.mirrored[:, None], marks.conj(), marks)


@dataclass(frozen=True)
class _Pairs(Rows):
    """Marks and targets of about one length, which a turn might bring together. They are in order of row."""

    row: Ints
    mark: Waves
    target: Waves
    variance: Floats  # once the shrinkage is known
    slack: Floats  # before that


def lay(
    marks: Waves,
    targets: Waves,
    variance: Floats | float,
    target_variance: Floats | float = 0.0,
    *,
    shrinkage: Floats | float,
    square: Bools | bool = False,
    edge: Bools | bool = False,
) -> Pose:
    """The best pose of each row of marks (n, m) on its row of targets (n, t). Either may have a single row.

    Variances are of each mark's position along each axis, in the marks' own unit. `shrinkage` is the standard deviation
    of the stretch between two sheets, along each direction. Rows that are `square` were measured at about one turn.
    Rows with `edge` may also take a much larger stretch along one direction.
    """
    count = max(len(marks), len(targets))
    marks, targets = (np.broadcast_to(each, (count, each.shape[1])) for each in (marks, targets))
    variance, target_variance = np.broadcast_to(variance, marks.shape), np.broadcast_to(target_variance, targets.shape)
    shrinkage, square = np.broadcast_to(shrinkage, count), np.broadcast_to(square, count)

    radius = np.abs(marks)
    slack = variance + (shrinkage[:, None] * radius) ** 2
    apart = np.square(radius.astype(np.float32)[:, :, None] - np.abs(targets).astype(np.float32)[:, None, :])
    apart -= (REACH**2 * target_variance).astype(np.float32)[:, None, :]
    row, mark, target = np.nonzero(apart <= (REACH**2 * slack).astype(np.float32)[:, :, None])
    theirs = target_variance[row, target]
    pairs = _Pairs(row, marks[row, mark], targets[row, target], variance[row, mark] + theirs, slack[row, mark] + theirs)

    up, down = (_lay_face(pairs, shrinkage, square, mirrored=each) for each in (False, True))
    pose = _either(down.gain > up.gain + 1e-9, down, up)
    if not np.any(edge):
        return pose
    may = np.broadcast_to(edge, count)[:, None]
    wide = lay(
        np.where(may, marks, np.nan), targets, variance, target_variance, shrinkage=EDGE_SHRINKAGE, square=square
    )
    wide = replace(wide, cost=wide.cost + EDGE_COST, gain=wide.gain - EDGE_COST, at_edge=may[:, 0])
    one_way = np.abs(np.abs(wide.skew) - np.abs(wide.scale)) < ONE_WAY
    return _either(may[:, 0] & one_way & (wide.gain > pose.gain), wide, pose)


def _either(first: Bools, one: Pose, other: Pose) -> Pose:
    return Pose(**{name: np.where(first, values, getattr(other, name)) for name, values in vars(one).items()})


def _lay_face(pairs: _Pairs, shrinkage: Floats, square: Bools, *, mirrored: bool) -> Pose:
    """A row with no pair is left as it lies."""
    count = len(square)
    turn, scale, cost, strain, gain = np.zeros((5, count))
    skew = np.zeros(count, dtype=complex)
    if len(pairs.row):
        pairs = replace(pairs, mark=pairs.mark.conj()) if mirrored else pairs
        rows, proposed, voters = _vote(pairs, square)
        fitted = _fit(pairs[voters], proposed, shrinkage[rows], square[rows])
        turn[rows], scale[rows], skew[rows], cost[rows], strain[rows], gain[rows] = fitted
    return Pose(np.full(count, mirrored), turn, scale, skew, cost, strain, gain, np.zeros(count, dtype=bool))


def _vote(pairs: _Pairs, square: Bools) -> tuple[Ints, Floats, Ints]:
    """Each pair proposes a turn. Gives the rows that have pairs, the winning turn of each, and the pairs behind it."""
    starts, sizes, group = runs(pairs.row)
    radius, turns = np.abs(pairs.mark), _half_turn(np.angle(pairs.target * pairs.mark.conj()))
    blur = pairs.slack / radius**2  # the variance of a proposal
    most = VOTE - (radius - np.abs(pairs.target)) ** 2 / (2 * pairs.slack)

    def votes(proposer: Ints, voter: Ints | slice) -> Floats:
        return most[voter] - _half_turn(turns[voter] - turns[proposer]) ** 2 / (2 * (blur[voter] + blur[proposer]))

    ballots = sizes[group]
    first = ballots.cumsum() - ballots
    proposer = np.arange(len(turns)).repeat(ballots)
    voter = np.arange(len(proposer)) - (first - starts[group])[proposer]
    totals = np.add.reduceat(np.maximum(votes(proposer, voter), 0), first)
    totals += np.log(_turn_density(turns, blur, square[pairs.row]))
    leading = np.flatnonzero(totals == np.maximum.reduceat(totals, starts)[group])
    winners = leading[runs(group[leading])[0]]
    behind = votes(winners[group], slice(None)) > 0
    behind[winners] = True
    return pairs.row[starts], turns[winners], np.flatnonzero(behind)


def _fit(
    pairs: _Pairs, proposed: Floats, shrinkage: Floats, square: Bools
) -> tuple[Floats, Floats, Waves, Floats, Floats, Floats]:
    """Turn, scale, skew, cost, strain and gain, by ridge regression in which a pair that stays apart loses its pull."""
    starts, _, group = runs(pairs.row)
    marks = pairs.mark * np.exp(1j * proposed)[group]
    offsets = pairs.target * np.sign((pairs.target * marks.conj()).real) - marks
    terms = np.array([np.abs(marks) ** 2, marks**2, marks.conj() * offsets, marks * offsets])
    prior, most = 2 / shrinkage**2, REACH * shrinkage / np.sqrt(2)
    weights = 1 / pairs.slack
    for _ in range(REFITS + 1):
        length, squares, along, across = np.add.reduceat(terms * weights, starts, axis=1)
        firm = length.real + prior
        precision = length.real - np.abs(squares) ** 2 / firm  # of scale and turn, once the skew is integrated out
        pull = along - squares.conj() * across / firm
        change = np.clip(pull.real / (precision + prior), -most, most) + 1j * pull.imag / precision
        skew = (across - squares * change) / firm
        skew *= most / np.maximum(np.abs(skew), most)
        left = np.abs(offsets - change[group] * marks - skew[group] * marks.conj()) ** 2
        weights = 1.25 / (pairs.variance + left / 8)  # Student's, as in the likelihood
    turn = _half_turn(proposed + change.imag)
    strain = prior * (change.real**2 + np.abs(skew) ** 2)
    cost = strain / 2 + np.log(firm / prior) + np.log1p(precision / prior) / 2
    cost -= np.log(np.sqrt(2 * np.pi / precision) * _turn_density(turn, 1 / precision, square))
    gain = np.add.reduceat(np.maximum(VOTE - left / (2 * pairs.variance), 0), starts) - cost
    return turn, change.real, skew * np.exp(1j * change.imag), cost, strain, gain


def _turn_density(turn: Floats, variance: Floats, square: Bools) -> Floats:
    """The prior density of a turn that was measured with this variance."""
    density = np.full(len(turn), ANY_TURN / np.pi)
    for share, deviation in SQUARE_TURNS:
        total = variance + deviation**2
        density += share * np.exp(np.maximum(-(turn**2) / (2 * total), -30)) / np.sqrt(2 * np.pi * total)
    return np.where(square, density, 1 / np.pi)


def _half_turn(angle: Floats) -> Floats:
    """Modulo half a turn, within a quarter turn of zero."""
    return angle - np.pi * np.rint(angle / np.pi)
