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
    """The k that won the vote, if it gave no clear groups and another k did."""
    cut_short: bool = False
    """Whether Ctrl-C left part of the range untried."""
    better_k: int | None = None
    """About how many clear groups the rows have, if the chosen clusters are not clear and some others are."""

    @property
    def reason(self) -> str:
        """Why this k, and whether it is a finding."""
        sentences = self._why()
        if self.by_reach:
            sentences.append("Only those k that reach the most clients were compared.")
        if self.structure.clear is False and self.k > 1:
            sentences.append("It gives no clear groups, so it is only one way to divide the rows, and not a finding.")
        return " ".join(sentences)

    @property
    def cautions(self) -> list[str]:
        """On the range."""
        found, (least, most) = [], self.ks
        if self.cut_short:
            found.append(f"The comparison was interrupted before any k below {least} was tried, and one may be better.")
        if self.widen == "up":
            why = "This is the largest k that was tried" if self.k == most else "There are signs of more groups"
            found.append(f"{why}: widen the range beyond {most}.")
        if self.widen == "down":
            found.append(f"This is the smallest k that was tried: widen the range below {least}.")
        return found

    @property
    def sentences(self) -> list[str]:
        return [self.reason, *self.cautions]

    @property
    def document(self) -> dict[str, Any]:
        return {
            "criterion": self.criterion,
            "votes": self.votes,
            **self.structure.document,
            "widen": self.widen,
            "verdict": " ".join(self.sentences),
        }

    def _why(self) -> list[str]:
        chose = f"Chose k = {self.k}"
        votes = ", ".join(f"{k} by {TITLES[voter]}" for voter, k in self.votes.items())
        if not self.votes:
            return [f"{chose}, since no criterion tells the trials apart."]
        if self.criterion != VOTE:
            return [f"{chose} by {TITLES[self.criterion]}."]
        if self.passed_over and self.structure.clear:
            return [
                f"{chose}, since it gives clear groups, which {self.passed_over} does not.",
                f"The votes were {votes}.",
            ]
        if self.passed_over:
            return [f"{chose}, since a sample hinted at groups there.", f"The votes were {votes}."]
        if self.k not in self.votes.values():
            return [f"{chose}, since no k in the range gives clear groups."]
        if len(set(self.votes.values())) == len(self.votes) > 1:
            return [f"{chose} by a vote: {votes}.", "The votes all differ, so the choice is not firm."]
        return [f"{chose} by a vote: {votes}."]
