"""A tree's picture, cut into pages that can each be read on a sheet of paper."""

from typing import NamedTuple

from dtnb.display import phrases
from dtnb.display.picture import Picture, draw
from dtnb.display.tables import parts
from dtnb.model import Node
from dtnb.report.study import Study

UPRIGHT, SIDEWAYS = (700, 890), (960, 620)  # the room, in CSS pixels, that both A4 and Letter leave under a heading
LEGIBLE = 0.72  # the least scale, at which the smallest type is 6.5 points
SIZES = ((16, 4), (12, 3), (8, 3), (8, 2), (4, 2), (2, 1))  # leaves and depth, tried in turn
MOST_PLATES = 12


class Page(NamedTuple):
    """The top of the tree, or a branch that an earlier page folded."""

    picture: Picture
    caption: str

    def scale(self, room: tuple[int, int]) -> float:
        return min(1, room[0] / self.picture.scene.width, room[1] / self.picture.scene.height)

    @property
    def is_sideways(self) -> bool:
        """Whether it needs the sheet turned."""
        return self.scale(UPRIGHT) < min(LEGIBLE, self.scale(SIDEWAYS))

    @property
    def printed_width(self) -> int:
        """One that is too tall even so, as a split into dozens is, runs on over several sheets."""
        room, width = SIDEWAYS if self.is_sideways else UPRIGHT, self.picture.scene.width
        return round(min(room[0], width * max(self.scale(room), LEGIBLE)))


def pages(study: Study) -> list[Page]:
    """The top of the tree, and then its folded branches: the largest, if they pass MOST_PLATES."""
    tops, made = [study.model.root], list[Page]()
    for top in tops:
        made.append(page := _largest(study, top))
        folded = [card.node for card in page.picture.outline.rows if card.fold]
        largest = sorted(folded, key=lambda node: 0 if study.evaluation.hidden[node.position] else -float(node.sums.n))
        tops += sorted(largest[: MOST_PLATES - len(tops)], key=folded.index)
    return made


def _largest(study: Study, top: Node) -> Page:
    say, evaluation = study.say, study.evaluation
    caption = say("From node {id}. {rule}", id=top.id, rule=phrases.rule(top, say, parts.MOST_ANSWERS))
    for leaves, depth in SIZES:
        picture = draw(
            study.model,
            study.asked_focus,
            node=top.id,
            depth=depth,
            max_leaves=leaves,
            test=evaluation.by_node.cases if study.is_tested else None,
            heading=False,
            lang=say.lang,
            withhold=evaluation.withhold,
        )
        page = Page(picture, caption if top.parent else picture.outline.title)
        if max(page.scale(UPRIGHT), page.scale(SIDEWAYS)) >= LEGIBLE:
            break
    return page
