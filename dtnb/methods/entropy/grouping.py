"""Two ways to put a nominal's answers in fewer branches: R-C4.5 pools them, and C5.0 merges them in pairs."""

import numpy as np

from dtnb.compiled import inlined
from dtnb.methods.binary.impurity import FIRST, MASS, SIZE
from dtnb.methods.entropy.information import GainWorkspace, bits_of, term

ROUNDING = 1e-9  # in bits a case


@inlined
def join(workspace: GainWorkspace, keeper: int, bin: int) -> None:
    """Move a bin's cases into the branch of an earlier one."""
    for k in range(workspace.table.shape[1]):
        workspace.table[keeper, k] += workspace.table[bin, k]
        workspace.table[bin, k] = 0
    workspace.bits[keeper], workspace.bits[bin], workspace.leader[bin] = bits_of(workspace.table[keeper]), 0.0, keeper


@inlined
def pool(workspace: GainWorkspace, bins: int, plain_mean: bool, least_child: float) -> None:
    """Pool the bins of at least average entropy, unless that would leave no split."""
    mean = 0.0
    for bin in range(bins):
        mean += workspace.bits[bin] / (workspace.table[bin, MASS] * bins if plain_mean else workspace.known[MASS])
    size, large = 0.0, 0
    for bin in range(bins):
        if _is_mixed(workspace, bin, mean):
            size += workspace.table[bin, SIZE]
        else:
            large += workspace.table[bin, SIZE] >= least_child
    if large + (size >= least_child) < 2:
        return
    keeper = -1
    for bin in range(bins):
        if _is_mixed(workspace, bin, mean):
            if keeper < 0:
                keeper = bin
            else:
                join(workspace, keeper, bin)


@inlined
def _is_mixed(workspace: GainWorkspace, bin: int, mean: float) -> bool:
    return workspace.bits[bin] >= (mean - ROUNDING) * workspace.table[bin, MASS]


@inlined
def merge(
    workspace: GainWorkspace,
    bins: int,
    gain: float,
    information: float,
    least_child: float,
    names: np.ndarray,
    price: float,
) -> tuple[float, float]:
    """Merge the two branches that lose least gain until two are left, and keep the stage of the best gain ratio.

    Gain and split information are in bits times weight. A stage of k branches pays `price` for each of `names[k]` bits.
    """
    best_gain, best_information, best_stage = gain, information, bins
    if large_branches(workspace, bins, least_child) < 2:
        best_gain = -np.inf
    for bin in range(bins):
        _find_partner(workspace, bin, bins)
    for stage in range(bins - 1, 1, -1):
        keeper = _cheapest(workspace, bins, ROUNDING * workspace.known[MASS])
        bin = workspace.partner[keeper]
        one, other = workspace.table[keeper, MASS], workspace.table[bin, MASS]
        gain -= workspace.loss[keeper]
        information -= term(one + other) - term(one) - term(other)
        join(workspace, keeper, bin)
        workspace.joined_at[bin] = stage
        net = gain - names[stage] * price
        is_as_good = net / information >= best_gain / best_information - ROUNDING
        if is_as_good and large_branches(workspace, bins, least_child) >= 2:
            best_gain, best_information, best_stage = net, information, stage
        if stage > 2:
            _renew_partners(workspace, keeper, bin, bins)
    for bin in range(bins):
        if workspace.joined_at[bin] < best_stage:
            workspace.leader[bin] = bin
    return best_gain, best_information


@inlined
def large_branches(workspace: GainWorkspace, bins: int, least_child: float) -> int:
    """How many branches meet the size limit."""
    large = 0
    for bin in range(bins):
        large += workspace.table[bin, SIZE] >= least_child
    return large


@inlined
def _loss(workspace: GainWorkspace, one: int, other: int) -> float:
    """The gain that is lost by merging two bins."""
    table = workspace.table
    bits = term(table[one, MASS] + table[other, MASS])
    for k in range(FIRST, table.shape[1]):
        bits -= term(table[one, k] + table[other, k])
    return bits - workspace.bits[one] - workspace.bits[other]


@inlined
def _find_partner(workspace: GainWorkspace, bin: int, bins: int) -> None:
    """Note the later bin that this one merges with at least loss; the first, of equals."""
    least, partner, tolerance = np.inf, -1, ROUNDING * workspace.known[MASS]
    for other in range(bin + 1, bins):
        if workspace.leader[other] == other:
            loss = _loss(workspace, bin, other)
            if loss < least - tolerance:
                least, partner = loss, other
                if loss < tolerance:
                    break
    workspace.loss[bin], workspace.partner[bin] = least, partner


@inlined
def _renew_partners(workspace: GainWorkspace, keeper: int, gone: int, bins: int) -> None:
    workspace.loss[gone] = np.inf
    for bin in range(gone):
        if workspace.leader[bin] != bin:
            continue
        if workspace.partner[bin] == keeper or workspace.partner[bin] == gone:
            _find_partner(workspace, bin, bins)
        elif bin < keeper:
            loss = _loss(workspace, bin, keeper)
            if loss < workspace.loss[bin] - ROUNDING * workspace.known[MASS]:
                workspace.loss[bin], workspace.partner[bin] = loss, keeper


@inlined
def _cheapest(workspace: GainWorkspace, bins: int, tolerance: float) -> int:
    best = 0
    for bin in range(1, bins):
        if workspace.loss[bin] < workspace.loss[best] - tolerance:
            best = bin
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
