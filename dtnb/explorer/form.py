"""Starting from nothing: the choices that grow a first tree, and the Python that repeats them."""

import functools
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any, get_args

import dtnb
from dtnb.engine import intake
from dtnb.errors import Error
from dtnb.explorer.choices import Choices, Limit, Role
from dtnb.explorer.messages import Refusal, refused_as
from dtnb.explorer.script import Start
from dtnb.explorer.source import call, literal
from dtnb.methods import registry
from dtnb.survey import Survey
from dtnb.text.words import Words


class Form:
    """A survey, and what has been chosen for it so far."""

    def __init__(self, survey: Survey, source: str, test: Any, say: Words) -> None:
        self.survey, self.test, self.say, self.choices = survey, test, say, Choices()
        self.source = source
        """The survey, as Python."""
        self._defaults = functools.cache(self._default_predictors)

    def choose(self, **changes: Any) -> None:
        """Change some of the choices."""
        self.choices = replace(self.choices, **changes)

    def take(self, choices: Choices) -> None:
        """Take up choices that were made earlier, perhaps for a survey that has changed since."""
        named = [choices.target, *filter(None, choices.roles.values())]
        if choices.method not in registry.METHODS or not all(name in self.survey.names for name in named):
            raise Refusal(self.say("The earlier choices do not fit this survey."))
        self.choices = choices

    def tick(self, names: list[str], is_ticked: bool) -> None:
        """Make variables predictors, or leave them out."""
        self.choose(ticks=self.choices.ticks | dict.fromkeys(names, is_ticked))

    def tick_usable(self, names: list[str]) -> None:
        """Of these variables, make predictors of those that are by default."""
        unticked = {name: is_ticked for name, is_ticked in self.choices.ticks.items() if name not in names}
        self.choose(ticks=unticked)

    def limit(self, limit: Limit, typed: str) -> None:
        """Set a size limit; an empty box leaves it to the method."""
        limits = {other: value for other, value in self.choices.limits.items() if other != limit}
        if typed := typed.strip():
            if not typed.isdecimal() or len(typed) > 9 or int(typed) < 1:
                raise Refusal(self.say("A limit is a whole number of at least 1, not “{text}”.", text=typed))
            limits[limit] = int(typed)
        self.choose(limits=limits)

    @property
    def limits(self) -> list[Limit]:
        """The size limits that the chosen method takes."""
        options = {option.name for option in fields(registry.method_class(self.choices.method))}
        return [limit for limit in get_args(Limit) if limit in options]

    @property
    def roles(self) -> dict[Role, str | None]:
        """The variable in each role. The weight is None while it is open whether it is a weight or a frequency."""
        own = self._own_roles
        if not self.survey.is_weight_settled:
            own["weight"] = "" if self.choices.roles.get("frequency") else None
        return own | self.choices.roles

    @property
    def _own_roles(self) -> dict[Role, str | None]:
        survey, design = self.survey, self.survey.design
        strata, cluster = (design.info.strata, "".join(design.info.cluster[:1])) if design else ("", "")
        weight, frequency = survey.weight or "", survey.frequency or ""
        return {"weight": weight, "frequency": frequency, "strata": strata or "", "cluster": cluster}

    @property
    def taken(self) -> tuple[str | None, ...]:
        """The columns that have another role than predictor."""
        return self.choices.target, *self.roles.values()

    @property
    def numeric(self) -> list[str]:
        """The columns that could be a weight or a frequency."""
        return [name for name in self.survey.names if self.survey.column(name).is_numeric]

    @property
    def predictors(self) -> list[str]:
        """Those ticked, in the survey's order."""
        ticks = dict.fromkeys(self._defaults(self.choices.target), True) | self.choices.ticks
        taken = self.taken
        return [name for name in self.survey.names if ticks.get(name) and name not in taken]

    def _default_predictors(self, target: str) -> list[str]:
        if target:
            with suppress(Error):  # Start will say what is wrong with this target
                return [variable.name for variable in intake.prepared(self.survey, target, None).predictors]
        return self.survey.predictors()

    @property
    def tied_to_target(self) -> set[str]:
        """The variables that are no predictors by default only because they follow from the target."""
        return set(self.survey.predictors(self.choices.target)) - set(self._defaults(self.choices.target))

    def grown(self) -> Start:
        """The tree that the choices give, with the cases held out and the statements that make both."""
        self._check()
        choices, lines, test = self.choices, ["import dtnb"], self.test
        with refused_as(self.say("No tree can be grown with these choices.")):
            data, source, options = self.survey, self.source, self._changed_roles()
            if options and (choices.holdout or options.keys() - {"weight", "frequency"}):
                data, source, options = data.weighted(**options), call(f"{source}.weighted", [], options), {}
            if choices.holdout:
                data, test = data.holdout(choices.holdout)
                lines.append(f"train, test = {source}.holdout({choices.holdout})")
                source = "train"
            named, excluded = self._predictor_arguments()
            options |= excluded | {limit: choices.limits[limit] for limit in self.limits if limit in choices.limits}
            if not choices.grow:
                options["grow"] = False
            tree = getattr(dtnb, choices.method)(data, choices.target, *named, **options)
        lines.append(call(f"tree = dtnb.{choices.method}", [source, *map(literal, [choices.target, *named])], options))
        return Start(tree, test, lines=tuple(lines), choices=choices)

    def _check(self) -> None:
        say, target = self.say, self.choices.target
        if not target:
            raise Refusal(say("Choose a target first."))
        if not self.predictors:
            raise Refusal(say("Tick at least one predictor."))
        if self.roles["weight"] is None:
            raise Refusal(say("The file is weighted by whole numbers. Say whether they are a weight or a frequency."))
        takes_scale = registry.method_class(self.choices.method).takes_scale_target
        if not takes_scale and self.survey.as_target(target, needs_classes=True)[target].is_scale:
            raise Refusal(say("This method needs classes, and the target is a number. Choose another Method."))

    def _changed_roles(self) -> dict[str, Any]:
        """The roles that are not simply the survey's own, as `Survey.weighted` takes them."""
        own, unsettled = self._own_roles, () if self.survey.is_weight_settled else ("weight", "frequency")
        return {role: name or False for role, name in self.roles.items() if name != own[role] or role in unsettled}

    def _predictor_arguments(self) -> tuple[list[list[str]], dict[str, Any]]:
        """The shorter way to name the ticked predictors: as a list, or by those that are left out."""
        ticked, defaults = self.predictors, self._defaults(self.choices.target)
        used = {*ticked, *self.taken}
        freed = [name for name in self._own_roles.values() if name]  # a weight that is turned off would be one
        left_out = [name for name in (*defaults, *freed) if name not in used]
        if not set(ticked) <= set(defaults) or len(ticked) <= len(left_out) or "*" in "".join(left_out):
            return [ticked], {}
        return [], {"exclude": left_out} if left_out else {}
