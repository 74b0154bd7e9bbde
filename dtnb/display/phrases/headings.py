"""What the heading of a picture or a table tells."""

from collections.abc import Mapping, Sequence

from dtnb.analysis.importance import share_held
from dtnb.display.phrases.conditions import listing
from dtnb.display.phrases.stops import stopped
from dtnb.methods import registry
from dtnb.model import Model
from dtnb.survey import Variable
from dtnb.survey.notes import Note, Notice
from dtnb.text.formats import count, percent
from dtnb.text.words import Words


def method(model: Model, say: Words) -> str:
    """The algorithm's usual name."""
    title, program = registry.describe(model, say).title, model.info.imported
    return say("{method}, from {program}", method=title, program=program) if program else title


def cases(model: Model, say: Words, n: float | None = None) -> str:
    """How many cases there are (in training, unless `n` is given), and how they are weighted."""
    info, shown = model.info, count(float(model.root.sums.n) if n is None else n)
    if info.weight:
        return say("{n} cases, weighted by {weight}", n=shown, weight=info.weight)
    if info.frequency:
        return say("{n} cases, counted by {frequency}", n=shown, frequency=info.frequency)
    return say("1 case, unweighted") if shown == "1" else say("{n} cases, unweighted", n=shown)


def facts(model: Model, say: Words) -> list[str]:
    """The short facts under a title.

    >>> facts(tree.model, Words())
    ['CART', '442 cases, unweighted']
    """
    told = [method(model, say), cases(model, say)]
    if model.info.design:
        told += model.info.design.facts(say)
    if model.priors_and_costs.priors is not None:
        told.append(say("with priors"))
    if model.priors_and_costs.costs is not None:
        told.append(say("with costs"))
    return told + work(model, say)


def work(model: Model, say: Words) -> list[str]:
    """The counts that the method reported."""
    return [
        say("{n} Gini evaluations", n=count(n)) if "gini" in name.lower() else f"{name.replace('_', ' ')}: {count(n)}"
        for name, n in model.info.work.items()
    ]


def key(target: Variable, say: Words) -> list[str]:
    """What the ends of a mean of codes stand for, if they have words.

    >>> key(Variable("q1", "scale", labels={1: "Good", 2: "Fair", 3: "Poor"}), Words())
    ['A mean of codes: 1 = Good, 3 = Poor.']
    """
    if not target.is_scale or not target.ends:
        return []
    ends = say(", ").join(f"{code} = {label}" for code, label in target.ends)
    return [say("A mean of codes: {ends}.", ends=ends)]


def left_out(counts: Mapping[str, float], say: Words, notices: Sequence[Note] = ()) -> list[str]:
    """Sentences on the rows that took no part. The `notices` may say why each had no answer."""
    told = [notice.said(say) for notice in notices if _is_about_base(notice)]
    if not told and (n := counts.get("target")):
        told.append(say("Left out for having no answer to the target: {n}.", n=count(n)))
    if n := counts.get("weight"):
        told.append(say("Left out for having no positive weight: {n}.", n=count(n)))
    return told


def notices(model: Model, say: Words, advice: bool = True) -> list[str]:
    """Sentences on whatever a reader should know before trusting the tree.

    Without `advice`, those whose cure is a line of Python are left out.
    """
    info = model.info
    told = [*_share_held(model, say), *key(model.target, say), *left_out(info.left_out, say, info.notices)]
    skipped = () if advice else (Notice.DESIGN, Notice.DESIGN_IN_MEMORY)
    told += [note.said(say) for note in info.notices if not (_is_about_base(note) or note.kind in skipped)]
    if advice and info.unapplied_weights and info.weight is None:
        names = listing(info.unapplied_weights, say, 5)
        call = f"weight={info.unapplied_weights[0]!r}"
        told.append(
            say("Looks like a weight, but is not applied: {names}. Pass {call} to use it.", names=names, call=call)
        )
    used = [model.predictors[i] for i in model.arrays.used]
    if approximated := [variable.title.rstrip("?？") for variable in used if variable.name in info.approximated]:
        names = listing(approximated, say, 5)
        told.append(
            say("Too many answers to try every grouping, so the search is not exhaustive: {names}.", names=names)
        )
    if info.binned:
        names = listing(info.binned, say, 5)
        told.append(say("Binned by the database, so cuts fall on the edges of bins: {names}.", names=names))
    if advice and len(model.arrays) == 1:
        told.append(say("Only the root is left. {why}", why=stopped(model, model.root.stopped, say)))
    if model.edited:
        told.append(say("Edited by hand."))
    return told


def _share_held(model: Model, say: Words) -> list[str]:
    """How much of what all the questions explain the segments hold, if the method estimates that."""
    if len(model.arrays) == 1 or (share := share_held(model)) is None:
        return []
    if not share:
        return [say("Nothing was found: these questions predict no better than chance.")]
    held = {"n": count(len(model.segments)), "share": percent(share)}
    return [say("These {n} segments hold {share} of what the questions can explain.", **held)]


def _is_about_base(note: Note) -> bool:
    return isinstance(note.kind, Notice) and note.kind.is_about_base
