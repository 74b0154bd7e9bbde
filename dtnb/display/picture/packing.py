"""Where cards go across the direction of growth, in either layout."""

from collections.abc import Mapping, Sequence

from dtnb.display.picture.outline import Card


def pack(
    cards: Sequence[Card], reach: Mapping[Card, tuple[float, float]], gap: float, pitch: float
) -> dict[Card, float]:
    """The centre of each card, given how far it reaches before and after that.

    A parent is midway between its children. Each card without children keeps a lane clear through all the deeper
    levels, and lanes are at least `pitch` apart, so that those cards can be read as the rows of a table.
    """
    levels = 1 + max(card.level for card in cards)
    free = [0.0] * levels + [-gap]  # where each level, and after them the lanes, may go on
    centres: dict[Card, float] = {}
    for card in _children_first(cards[0]):
        (before, after), level = reach[card], card.level
        earliest = free[level] + before
        if card.children:
            centre = (centres[card.children[0]] + centres[card.children[-1]]) // 2
            if (push := earliest - centre) > 0:
                centres.update({below: centres[below] + push for below in _children_first(card)[:-1]})
                free[level + 1 :] = [edge + push for edge in free[level + 1 :]]
            centres[card] = max(centre, earliest)
        else:
            centres[card] = max(earliest, *free[level + 1 :])
            free[level + 1 :] = [centres[card] + gap] * (levels - level - 1) + [centres[card] + pitch]
        free[level] = centres[card] + after + gap
    return centres


def _children_first(top: Card) -> list[Card]:
    order, waiting = [], [top]
    while waiting:
        order.append(card := waiting.pop())
        waiting.extend(card.children)
    return order[::-1]
