"""Two ways to put a nominal's answers in fewer branches: R-C4.5 pools them, and C5.0 merges them in pairs."""

import numpy as np

from dtnb.compiled import inlined
from dtnb.methods.binary.impurity import FIRST, MASS, SIZE
from dtnb.methods.entropy.information import GainWorkspace, bits_of, term

ROUNDING = 1e-9  # in bits a case


@inlined
def join(workspace: GainWorkspace, keeper: int, line: int) -> None:
    """Move a line's cases into the branch of an earlier one."""
    for k in range(workspace.table.shape[1]):
        workspace.table[keeper, k] += workspace.table[line, k]
        workspace.table[line, k] = 0
    workspace.bits[keeper], workspace.bits[line], workspace.leader[line] = bits_of(workspace.table[keeper]), 0.0, keeper


@inlined
def pool(workspace: GainWorkspace, lines: int, plain_mean: bool, least_child: float) -> None:
    """Pool the lines of at least average entropy, unless that would leave no split."""
    mean = 0.0
    for line in range(lines):
        mean += workspace.bits[line] / (workspace.table[line, MASS] * lines if plain_mean else workspace.known[MASS])
    size, large = 0.0, 0
    for line in range(lines):
        if _is_mixed(workspace, line, mean):
            size += workspace.table[line, SIZE]
        else:
            large += workspace.table[line, SIZE] >= least_child
    if large + (size >= least_child) < 2:
        return
    keeper = -1
    for line in range(lines):
        if _is_mixed(workspace, line, mean):
            if keeper < 0:
                keeper = line
            else:
                join(workspace, keeper, line)


@inlined
def _is_mixed(workspace: GainWorkspace, line: int, mean: float) -> bool:
    return workspace.bits[line] >= (mean - ROUNDING) * workspace.table[line, MASS]


@inlined
def merge(
    workspace: GainWorkspace,
    lines: int,
    gain: float,
    information: float,
    least_child: float,
    names: np.ndarray,
    price: float,
) -> tuple[float, float]:
    """Merge the two branches that lose least gain until two are left, and keep the stage of the best gain ratio.

    Gain and split information are in bits times weight. A stage of k branches pays `price` for each of `names[k]` bits.
    """
    best_gain, best_information, best_stage = gain, information, lines
    if large_branches(workspace, lines, least_child) < 2:
        best_gain = -np.inf
    for line in range(lines):
        _find_partner(workspace, line, lines)
    for stage in range(lines - 1, 1, -1):
        keeper = _cheapest(workspace, lines, ROUNDING * workspace.known[MASS])
        line = workspace.partner[keeper]
        one, other = workspace.table[keeper, MASS], workspace.table[line, MASS]
        gain -= workspace.loss[keeper]
        information -= term(one + other) - term(one) - term(other)
        join(workspace, keeper, line)
        workspace.joined_at[line] = stage
        net = gain - names[stage] * price
        is_as_good = net / information >= best_gain / best_information - ROUNDING
        if is_as_good and large_branches(workspace, lines, least_child) >= 2:
            best_gain, best_information, best_stage = net, information, stage
        if stage > 2:
            _renew_partners(workspace, keeper, line, lines)
    for line in range(lines):
        if workspace.joined_at[line] < best_stage:
            workspace.leader[line] = line
    return best_gain, best_information


@inlined
def large_branches(workspace: GainWorkspace, lines: int, least_child: float) -> int:
    """How many branches meet the size limit."""
    large = 0
    for line in range(lines):
        large += workspace.table[line, SIZE] >= least_child
    return large


@inlined
def _loss(workspace: GainWorkspace, one: int, other: int) -> float:
    """The gain that is lost by merging two lines."""
    table = workspace.table
    bits = term(table[one, MASS] + table[other, MASS])
    for k in range(FIRST, table.shape[1]):
        bits -= term(table[one, k] + table[other, k])
    return bits - workspace.bits[one] - workspace.bits[other]


@inlined
def _find_partner(workspace: GainWorkspace, line: int, lines: int) -> None:
    """Note the later line that this one merges with at least loss; the first, of equals."""
    least, partner, tolerance = np.inf, -1, ROUNDING * workspace.known[MASS]
    for other in range(line + 1, lines):
        if workspace.leader[other] == other:
            loss = _loss(workspace, line, other)
            if loss < least - tolerance:
                least, partner = loss, other
                if loss < tolerance:
                    break
    workspace.loss[line], workspace.partner[line] = least, partner


@inlined
def _renew_partners(workspace: GainWorkspace, keeper: int, gone: int, lines: int) -> None:
    workspace.loss[gone] = np.inf
    for line in range(gone):
        if workspace.leader[line] != line:
            continue
        if workspace.partner[line] == keeper or workspace.partner[line] == gone:
            _find_partner(workspace, line, lines)
        elif line < keeper:
            loss = _loss(workspace, line, keeper)
            if loss < workspace.loss[line] - ROUNDING * workspace.known[MASS]:
                workspace.loss[line], workspace.partner[line] = loss, keeper


@inlined
def _cheapest(workspace: GainWorkspace, lines: int, tolerance: float) -> int:
    best = 0
    for line in range(1, lines):
        if workspace.loss[line] < workspace.loss[best] - tolerance:
            best = line
    return best


def bits_to_name_groupings(levels: int) -> np.ndarray:
    """[n, k]: log2 of the number of ways to put n answers in k groups, which is Stirling's second kind.

    >>> (2 ** bits_to_name_groupings(5)[5, 1:]).round().tolist()
    [1.0, 15.0, 25.0, 10.0, 1.0]
    """
    bits = np.full((levels + 1, levels + 1), -np.inf)
    bits[0, 0], choices = 0, np.log2(np.arange(1, levels + 1))
    for n in range(1, levels + 1):
        bits[n, 1:] = np.logaddexp2(bits[n - 1, :-1], bits[n - 1, 1:] + choices)
    return bits
