"""Dealing cases into folds, holdouts and bootstrap samples, whatever the order of the rows.

Rows are sorted by a digest of their contents, and identical rows form one pile. Cases are then drawn from
the piles at random, so a row of frequency 3 and three equal rows are dealt alike.
"""

from collections.abc import Iterator

import numpy as np

from dtnb.errors import Error

MOST_CASES = 10**9 - 1  # the limit of NumPy's hypergeometric sampler


class Resampler:
    """Cases in a canonical order. `keys` are arrays that tell rows apart; `counts` are their frequencies.

    >>> resampler = Resampler([np.array([7, 9])], counts=np.array([6, 4]))
    >>> sum(resampler.folds(2, seed=0)).tolist()
    [6, 4]
    """

    def __init__(self, keys: list[np.ndarray], counts: np.ndarray, strata: np.ndarray | None = None) -> None:
        if counts.sum() > MOST_CASES:
            raise Error(f"Cannot deal more than {MOST_CASES:,} cases. If these are weights, use weight=.")
        strata = np.zeros(len(counts), np.int8) if strata is None else strata
        self._rows, kept = len(counts), np.flatnonzero(counts)
        self._order = kept[np.lexsort([key[kept] for key in (*keys[::-1], strata)])]
        self._counts = counts[self._order].astype(np.int64)
        ordered = [key[self._order] for key in (strata, *keys)]
        opens = np.concatenate([[True], np.any([key[1:] != key[:-1] for key in ordered], axis=0)])
        self._pile = np.cumsum(opens) - 1
        self._sizes = np.add.reduceat(self._counts, np.flatnonzero(opens))
        self._strata = np.flatnonzero(np.diff(ordered[0][opens])) + 1
        before = np.cumsum(self._counts) - self._counts
        self._beneath = before - before[opens][self._pile]  # cases ahead of each row in its pile

    def folds(self, k: int, seed: int) -> Iterator[np.ndarray]:
        """For each of `k` even, stratified folds, how many cases of each row it holds."""
        ends = np.cumsum([0, *(sizes.sum() for sizes in np.split(self._sizes, self._strata))])
        return self._deal([np.diff((ends + fold) // k) for fold in range(k)], seed)

    def holdout(self, share: float, seed: int) -> np.ndarray:
        """How many cases of each row fall in a random `share` of the whole."""
        sizes = [round(sizes.sum() * share) for sizes in np.split(self._sizes, self._strata)]
        return next(self._deal([np.array(sizes)], seed))

    def bootstraps(self, times: int, seed: int) -> Iterator[np.ndarray]:
        """For each sample drawn with replacement, how often it holds each row."""
        random, total = np.random.default_rng(seed), self._sizes.sum()
        for _ in range(times):
            drawn = random.multinomial(total, self._sizes / total)
            yield self._unsorted(np.where(self._beneath == 0, drawn[self._pile], 0))

    def _deal(self, hands: list[np.ndarray], seed: int) -> Iterator[np.ndarray]:
        """Draw each hand, given as its size in each stratum, from what the earlier hands left."""
        random = np.random.default_rng(seed)
        few = self._sizes.sum() < 10**7  # listing every case is quicker, while they fit in memory
        left, dealt = self._sizes.copy(), np.zeros_like(self._counts)
        for hand in hands:
            for piles, size in zip(np.split(left, self._strata), hand, strict=True):
                piles -= random.multivariate_hypergeometric(piles, size, method="count" if few else "marginals")
            reached = np.clip((self._sizes - left)[self._pile] - self._beneath, 0, self._counts)
            yield self._unsorted(reached - dealt)
            dealt = reached

    def _unsorted(self, values: np.ndarray) -> np.ndarray:
        by_row = np.zeros(self._rows, values.dtype)
        by_row[self._order] = values
        return by_row


class ClusterResampler:
    """Deals whole clusters, which are numbered from 0. Folds and holdouts are spread evenly over the strata.

    >>> resampler = ClusterResampler(np.array([0, 0, 1]), strata=np.zeros(3, int), counts=np.array([1, 2, 4]))
    >>> sorted(fold.tolist() for fold in resampler.folds(10, seed=0))
    [[0, 0, 4], [1, 2, 0]]
    """

    def __init__(self, clusters: np.ndarray, strata: np.ndarray, counts: np.ndarray) -> None:
        self._clusters, self._counts = clusters, counts.astype(np.int64)
        self._occupied, first = np.unique(clusters[counts > 0], return_index=True)
        self._strata = strata[counts > 0][first]

    def folds(self, k: int, seed: int) -> Iterator[np.ndarray]:
        """For each of `k` folds, or as many as there are clusters, how many cases of each row it holds."""
        order = self._shuffled(np.random.default_rng(seed))
        return (self._cases_in(order[fold::k]) for fold in range(min(k, len(order))))

    def holdout(self, share: float, seed: int) -> np.ndarray:
        """How many cases of each row fall in a random `share` of the clusters."""
        random = np.random.default_rng(seed)
        order = self._shuffled(random)
        count = round(len(order) * share)
        return self._cases_in(order[((np.arange(count) + random.random()) * len(order) / max(count, 1)).astype(int)])

    def bootstraps(self, times: int, seed: int) -> Iterator[np.ndarray]:
        """For each sample of clusters drawn with replacement, how often it holds each row.

        Strata are ignored, since drawing two clusters from two would halve the variance.
        """
        random = np.random.default_rng(seed)
        return (self._cases_in(random.choice(self._occupied, len(self._occupied))) for _ in range(times))

    def _shuffled(self, random: np.random.Generator) -> np.ndarray:
        return self._occupied[np.lexsort([random.random(len(self._occupied)), self._strata])]

    def _cases_in(self, clusters: np.ndarray) -> np.ndarray:
        return self._counts * np.bincount(clusters, minlength=self._clusters.max() + 1)[self._clusters]
