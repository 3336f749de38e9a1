"""Marks one student's answers, and names the mistakes that explain the wrong ones."""

from collections.abc import Collection
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from math import isfinite

from micrograd_net.homework.follow_through import (
    Numbers,
    PinnedNetwork,
    Reckoning,
    Variant,
    is_within,
    with_mistakes,
)
from micrograd_net.network.quantities import Quantity
from micrograd_net.network.step import Step

_TELLING = 100  # units; one answer this large does not match a mistake by chance


@dataclass(frozen=True)
class Slip:
    """An answer that is neither right nor what follows from the earlier ones."""

    written: float
    follows: float | None  # from the student's own numbers, if that is not the right value
    mistakes: tuple[str, ...] = ()
    is_rounding: bool = False  # the method is right, but digits were dropped


class Marker:
    """`unit` is one in the last decimal asked. `variants` are the mistakes worth trying."""

    def __init__(
        self, step: Step, asked: list[Quantity], unit: float, variants: Collection[Variant]
    ) -> None:
        self.step, self.unit, self.variants = step, unit, variants
        self.exact = {q: step[q] for q in asked}

    def inexact(self, answers: Numbers) -> list[Quantity]:
        """In the order of working."""
        given = (q for q in self.exact if q in answers)
        return [q for q in given if not is_within(abs(answers[q] - self.exact[q]), self.unit)]

    def slips(self, answers: Numbers) -> dict[Quantity, Slip]:
        """The wrong answers. A quantity that is not in `answers` was left blank."""
        slips = self._slips_despite_zeros(answers)
        kept = next((n for n in range(12) if all(round(x, n) == x for x in answers.values())), 12)
        unit = 10.0**-kept
        # Zeros and unchanged weights have under two decimals, and are not rounded working.
        if not slips or kept < 2 or unit <= self.unit:
            return slips
        # Too few decimals lose the marks, but the method is judged at the student's own precision.
        lenient = copy(self)
        lenient.unit = unit
        real = lenient._slips_despite_zeros(answers)
        return {q: real.get(q) or Slip(answers[q], None, is_rounding=True) for q in slips}

    def _slips_despite_zeros(self, answers: Numbers) -> dict[Quantity, Slip]:
        slips = self._slips(answers, self.exact | dict(answers))
        zeros = [q for q, slip in slips.items() if slip.written == 0 and not slip.mistakes]
        if len(zeros) > 1 or (zeros and not any(answers.values())):
            # Zeros follow from zeros with no working at all, so they count as blanks here.
            attempts = {q: answer for q, answer in answers.items() if answer}
            return self._slips(answers, self.exact | attempts)
        return slips

    def _slips(self, answers: Numbers, carried: Numbers) -> dict[Quantity, Slip]:
        if not (inexact := self.inexact(answers)):
            return {}
        own = Reckoning(self._network, carried, self.unit)
        if not (wrong := [q for q in inexact if not own.fits(q, answers[q])]):
            return {}
        from_z = own.otherwise(slopes_from_z=True)
        wrong = [q for q in wrong if not from_z.fits(q, answers[q])]
        # A number may have been worked out right, and only copied down wrong.
        miscopied = own.otherwise(written={q: x for q, x in carried.items() if q not in wrong})
        wrong = wrong[:1] + [q for q in wrong[1:] if not miscopied.fits(q, answers[q])]
        explanations = self._explanations(own, answers, wrong) if wrong else []

        # Cutting digits off errs twice as far as rounding. That alone is no evidence of a mistake.
        near = {q for q in wrong if own.gap(q, answers[q]) <= self.unit + 2 * own.rounding[q]}
        explanations = [(name, explained) for name, explained in explanations if explained - near]

        def slip(q: Quantity) -> Slip:
            follows = own.follows.get(q, self.exact[q])
            differs = isfinite(follows) and abs(follows - self.exact[q]) > 2 * self.unit
            fitting = [(name, explained) for name, explained in explanations if q in explained]
            # One that explains only a part of what another does has matched by chance.
            best = [name for name, some in fitting if not any(some < more for _, more in fitting)]
            names = tuple(dict.fromkeys(best))
            return Slip(answers[q], follows if differs else None, names, q in near and not names)

        return {q: slip(q) for q in wrong}

    def _explanations(
        self, own: Reckoning, answers: Numbers, wrong: list[Quantity]
    ) -> list[tuple[str, set[Quantity]]]:
        """Each mistake's name, with the wrong answers that it accounts for."""
        earned = [q for q in answers if q not in wrong and own.fits(q, answers[q])]
        found = []
        for (name, _), network in self._mistaken:
            account = own.otherwise(network=network)
            explained = {q for q in wrong if account.fits(q, answers[q])}
            is_throughout = any(answers[q] for q in [*explained, *earned]) and (
                not explained or all(account.fits(q, answers[q]) for q in earned)
            )
            if not is_throughout:  # made in one place only, it takes a closer match to show
                explained = {
                    q
                    for q in explained
                    if abs(answers[q]) >= _TELLING * self.unit
                    and is_within(account.gap(q, answers[q]), self.unit)
                }
            found.append((name, explained))
        return found

    @cached_property
    def _network(self) -> PinnedNetwork:
        return PinnedNetwork(self.step.problem)

    @cached_property
    def _mistaken(self) -> list[tuple[Variant, PinnedNetwork]]:
        return list(with_mistakes(self.step.problem, self.variants))
