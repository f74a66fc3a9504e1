"""Raters' answers beside the findings: how often the two agree, and the shares that they correct.

A share is Σ y / Σ d over a brand's attempts, where d says that an attempt counts towards it and y
that it shows the thing. Both sums are estimated as the ranking's are, with the findings as the
predictions and the answers as the labels.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from logo_embed.analysis.correction import fault_in_answered
from logo_embed.analysis.findings import Corrected, Kind, Tally, lacks_lettering
from logo_embed.grades import Grades
from logo_embed.metrics.jackknife import Estimate, Jackknife, divide, standard_error
from logo_embed.metrics.prediction_powered import LEAST_PARTICIPANTS, estimate_totals
from logo_embed.metrics.proportions import count_proportions, wilson_interval
from logo_embed.recall.records import LETTERING, Part, Recall
from logo_embed.study.names import name_key
from logo_embed.study.records import Answer

_SAME_SPOT = 2  # Hundredths of the frame.

Question = tuple[Kind, bool]  # And whether it is about one part or lure, and not any.


@dataclass(frozen=True, kw_only=True)
class Check:
    """One question, over the answers about drawings of which we tell it too."""

    kind: Kind
    named: bool
    answers: int
    agreed: Estimate  # The share of them.
    marked: int  # The answers that say yes,
    found: int  # and those of them where we do.
    between_raters: float | None  # The share of pairs of answers about one drawing that agree.


class _Verdict(NamedTuple):
    answer: Answer
    version: int | None
    lost: dict[str, bool]  # For each of today's parts that the rater was asked about.


class _Sums(NamedTuple):
    """The replicates of Σ y and Σ d, and the raters' Σ d over the drawings that they saw."""

    shown: np.ndarray
    counted: np.ndarray
    answered: float


class Answered:
    """A study's answers. `fault` says why they correct no share, if they do not."""

    def __init__(self, grades: Grades, recall: Recall, seed: int) -> None:
        self._framed, self._recall = grades.framed, recall
        self._jackknife = Jackknife(self._framed.groups, seed)
        self._verdicts: dict[int, list[_Verdict]] = defaultdict(list)
        study = self._framed.study
        rows = {each.file: row for row, each in enumerate(study.drawings)}
        for answer in () if recall.absent else study.answers:
            if (row := rows.get(answer.file)) is not None and not self._framed.blank[row]:
                self._verdicts[row].append(self._read(answer, row))
        self.drawings = len(self._verdicts)
        sample = np.isin(np.arange(len(study.drawings)), list(self._verdicts))
        self.fault = fault_in_answered(grades, sample, seed) if self.drawings else None

    def correct(self, families: Sequence[tuple[Tally, Sequence[Tally]]]) -> dict[Tally, Corrected]:
        """Each family is a tally, and the brands' tallies that it pools, or itself."""
        if self.fault or not self.drawings:
            return {}
        sums: dict[Tally, _Sums] = {}
        for tallies in _by_question([whole for whole, _ in families if whole.brand]).values():
            sums |= self._estimate(tallies)
        return {
            whole: self._summarise(whole, members, sums)
            for whole, members in families
            if any(each in sums for each in members)
        }

    def check(self, tallies: Sequence[Tally]) -> Iterator[Check]:
        """From brands' tallies, each question that was answered."""
        for (kind, named), members in _by_question(tallies if self.drawings else ()).items():
            trials, pairs = [], list[bool]()
            for tally in members:
                told, shown = set(tally.told.tolist()), set(tally.rows.tolist())
                for row, said in self._list_said(tally).items():
                    votes = [y for d, y in said if d]
                    trials += [(row, y, row in shown) for y in votes if row in told]
                    pairs += [a == b for a, b in combinations(votes, 2)]
            if trials and not (named and kind != "missing"):
                rows, theirs, ours = np.array(trials).T
                found = count_proportions(theirs == ours, 0 * rows, self._framed.groups[rows], 1)
                ends = wilson_interval(found.shares, found.sizes)
                yield Check(
                    kind=kind,
                    named=named,
                    answers=len(rows),
                    agreed=Estimate(*(float(each[0]) for each in (found.shares, *ends))),
                    marked=int(theirs.sum()),
                    found=int((theirs * ours).sum()),
                    between_raters=float(np.mean(pairs)) if pairs else None,
                )

    def _read(self, answer: Answer, row: int) -> _Verdict:
        study = self._framed.study
        own = np.flatnonzero(self._framed.reference_brands == self._framed.brands[row]).tolist()
        named = [place for place in own if study.references[place].file == answer.reference]
        version = (named or own)[0] if named or not own[1:] else self._recall.attempts[row].version
        if version is None or answer.missing is None:
            return _Verdict(answer, version, {})
        logo, missing = self._recall.logos[version], set(map(name_key, answer.missing))
        names = {part.name: _find_name(part, answer) for part in logo.parts}
        lost = {part: name_key(name) in missing for part, name in names.items() if name}
        if LETTERING in missing:
            lost |= dict.fromkeys(logo.letters, True)
        if logo.letters and lost.keys() >= set(logo.letters):
            lost[LETTERING] = lacks_lettering(logo.letters, [n for n in lost if lost[n]])
        return _Verdict(answer, version, lost)

    def _list_rows(self, tally: Tally) -> np.ndarray:
        return np.flatnonzero(self._framed.brands == self._framed.brands[tally.told[0]])

    def _list_said(self, tally: Tally) -> dict[int, list[tuple[bool, bool]]]:
        """By drawing, the d and y of each answer that tells them."""
        version = self._recall.attempts[tally.told[0]].version
        said = {
            row: [found for each in self._verdicts[row] if (found := _say(each, tally, version))]
            for row in self._list_rows(tally).tolist()
            if row in self._verdicts
        }
        return {row: each for row, each in said.items() if each}

    def _estimate(self, tallies: Sequence[Tally]) -> dict[Tally, _Sums]:
        """The tallies of one question share a slope, as the ranking's brands do."""
        blank, groups, usable = self._framed.blank, self._framed.groups, {}
        for tally in tallies:
            labels = np.full((len(blank), 2), np.nan)
            for row, said in self._list_said(tally).items():
                labels[row] = np.mean(said, axis=0)
            if len(np.unique(groups[labels[:, 0] > 0])) >= LEAST_PARTICIPANTS:
                answered = np.nansum(labels[:, 0])
                labels[blank] = tally.among == "asked", 0
                rows = self._list_rows(tally)
                ours = np.c_[
                    np.isin(rows, tally.told) | (tally.among == "asked"), np.isin(rows, tally.rows)
                ]
                usable[tally] = rows, ours, labels[rows], answered
        if not usable:
            return {}
        rows, ours, labels = (
            np.concatenate([each[i] for each in usable.values()]) for i in range(3)
        )
        cells = np.repeat(np.arange(len(usable)), [len(each[0]) for each in usable.values()])
        jackknife = self._jackknife.of(rows)
        d, y = (
            estimate_totals(1.0 * f, given, jackknife, cells, settled=blank[rows]).sums[..., 0]
            for f, given in zip(ours.T, labels.T, strict=True)
        )
        own = slice(1 + jackknife.count)
        return {t: _Sums(y[own, i], d[own, i], usable[t][3]) for i, t in enumerate(usable)}

    def _summarise(
        self, whole: Tally, members: Sequence[Tally], sums: dict[Tally, _Sums]
    ) -> Corrected:
        """The share, and the size of a plain sample that would be as exact: p (1 - p) / variance.

        That n answers all agree with us shows only that we err in under about 3 / n, so the
        jackknife's variance gains (1 - n / N) · 2 / (n + 2)². The size stays from n to N.
        """

        def count(rows: np.ndarray) -> np.ndarray:
            return self._jackknife.of(rows).sums(1, 0 * rows, 1)[:, 0]

        own = [sums.get(each) or _Sums(count(each.rows), count(each.told), 0) for each in members]
        y, d, n = (np.sum(each, axis=0) for each in zip(*own, strict=True))
        shares, total = divide(y, d), max(d[0], n)
        p = float(np.clip(np.nan_to_num(shares[0]), 0, 1).round(12)) + 0.0
        rows = np.concatenate([self._list_rows(each) for each in members])
        error, _ = standard_error(shares, self._jackknife.of(rows).sizes(np.ones(len(rows))))
        variance = np.nan_to_num(error) ** 2 + (1 - n / total) * 2 / (n + 2) ** 2
        said = {row: s for each in members for row, s in self._list_said(each).items()}
        confirmed = [row for row, each in said.items() if np.mean(each, axis=0)[1] >= 0.5]
        least = min(float(n), len(np.unique(self._framed.groups[list(said)])))
        return Corrected(
            share=p,
            size=float(np.clip(p * (1 - p) / max(variance, 1e-12), least, total)),
            answered=len(said),
            rows=np.union1d(np.setdiff1d(whole.rows, list(said)), confirmed).astype(int),
        )


def _by_question(tallies: Sequence[Tally]) -> dict[Question, list[Tally]]:
    """Blanks need no rater, and none is asked which other brand was drawn."""
    questions = defaultdict(list)
    for tally in tallies:
        question = tally.kind, tally.part is not None
        if tally.kind != "nothing" and question != ("other_brand", True):
            questions[question].append(tally)
    return questions


def _find_name(part: Part, answer: Answer) -> str | None:
    """What the rater knew a part as, if they were asked about it. Numbers change with parts/."""
    if answer.parts_shown is None:
        return part.name
    for name, spot in answer.parts_shown.items():
        there = spot and np.abs(np.subtract(spot, part.spot)).max() <= _SAME_SPOT
        if there or (not spot and name_key(name) == name_key(part.name)):
            return name
    return None


def _say(verdict: _Verdict, tally: Tally, version: int | None) -> tuple[bool, bool] | None:
    """d and y, or None if the rater was not asked. `version` is the one that a part is of."""
    answer, is_logo = verdict.answer, verdict.answer.drew == "logo"
    if tally.among != "asked" and not is_logo:
        return False, False
    if tally.among == "version" and verdict.version != version:
        return None if verdict.version is None else (False, False)
    said: bool | None
    match tally.kind, tally.part:
        case "near_perfect", _:
            said = is_logo and answer.near_perfect
        case "mirrored", _:
            said = answer.mirrored
        case "added", _:
            said = answer.added
        case "wrong_colours" | "no_colour" as kind, _:
            colours = "wrong" if kind == "wrong_colours" else "none"
            said = None if answer.colours is None else answer.colours == colours
        case "missing", None:
            said = None if answer.missing is None else bool(answer.missing)
        case "missing", str(part):
            said = verdict.lost.get(part)
        case kind, name:
            said = answer.drew == kind and (
                not name or name_key(name) == name_key(answer.instead or "")
            )
    return None if said is None else (True, said)
