"""Why a k was chosen, and how far to trust it."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from vnsframe_cluster.judging.criteria import TITLES, VOTE
from vnsframe_cluster.judging.structure import Structure


class Verdict(NamedTuple):
    k: int
    criterion: str
    votes: dict[str, int]
    """The favourite k of each criterion that had a say."""
    structure: Structure
    widen: Literal["up", "down"] | None
    """Which way a wider range may hold a better k."""
    ks: tuple[int, int]
    """The least and the greatest k that were tried."""
    by_reach: bool
    """Whether some k were ruled out for reaching fewer clients."""
    passed_over: int | None = None
    """The k that won the vote, if it gave no clear groups and another favourite did."""
    cut_short: bool = False
    """Whether Ctrl-C left part of the range untried."""
    better_k: int | None = None
    """About how many clear groups the rows have, if the chosen clusters are not clear and some others are."""

    @property
    def is_noise(self) -> bool:
        """Whether no k in the range gave clear groups."""
        return self.structure.clear is False or (self.k == 1 and self.better_k is not None)

    @property
    def reason(self) -> str:
        among = " Only those k that reach the most clients were compared." * self.by_reach
        if self.k not in self.votes.values():
            why = "no k gives clear groups" if self.is_noise else "no criterion tells the trials apart"
            return f"Chose k = {self.k}, since {why}.{among}"
        if self.criterion != VOTE:
            return f"Chose k = {self.k} by {TITLES[self.criterion]}.{among}"
        votes = ", ".join(f"{k} by {TITLES[voter]}" for voter, k in self.votes.items())
        split = "" if [*self.votes.values()].count(self.k) > 1 else " It does best on them together."
        if self.passed_over and self.structure.clear:
            split = f" It gives clear groups, which {self.passed_over} does not."
        return f"Chose k = {self.k} by a vote: {votes}.{split * (len(self.votes) > 1)}{among}"

    @property
    def cautions(self) -> list[str]:
        found, (least, most) = [], self.ks
        if self.cut_short:
            found.append(f"The comparison was interrupted before any k below {least} was tried, and one may be better.")
        if self.structure.clear is False:
            where = " in this range" if self.widen == "up" else " at this k" * bool(self.better_k)
            found.append(
                f"There is no clear structure{where}: the rows divide no better than noise does, "
                f"so {'this' if self.better_k else 'any'} k is a convenience and not a finding."
            )
        if self.widen == "up":
            why = "This is the largest k that was tried" if self.k == most else "There are signs of more groups"
            found.append(f"{why}: widen the range beyond {most}.")
        if self.widen == "down":
            found.append(f"This is the smallest k that was tried: widen the range below {least}.")
        return found

    @property
    def sentences(self) -> list[str]:
        clear = ["The clusters are better separated than those of noise."] if self.structure.clear else []
        return [self.reason, *clear, *self.cautions]

    @property
    def document(self) -> dict[str, Any]:
        return {
            "criterion": self.criterion,
            "votes": self.votes,
            **self.structure.document,
            "widen": self.widen,
            "verdict": " ".join(self.sentences),
        }
