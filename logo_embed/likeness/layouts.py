"""A flat reference made ready for matching: its parts, and how it looks with one of them gone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logo_embed.likeness.outlines import BOLD, Outline, trace
from logo_embed.likeness.parts import find_owners, split_into_parts, spread
from logo_embed.likeness.regions import close

_TALLEST_LETTER = 0.4  # In sides of the frame.


class Layout(NamedTuple):
    """For each part of a logo, whether it is there, and how far to the right it has moved."""

    kept: np.ndarray
    shifts: np.ndarray


@dataclass(frozen=True, eq=False)
class Logo:
    outline: Outline
    parts: np.ndarray  # Their map.

    @cached_property
    def owners(self) -> np.ndarray:
        """The part of each point, from 0."""
        return find_owners(self.outline, self.parts) - 1

    @cached_property
    def site_owners(self) -> np.ndarray:
        readings, owners = self.outline.readings, np.zeros(len(self.outline.places), int)
        owners[readings] = self.owners[:, None]
        owners[readings[:, 0]] = self.owners
        return owners

    @cached_property
    def nearest_parts(self) -> np.ndarray:
        """The part that each pixel is nearest to, from 0."""
        return spread(self.parts) - 1

    @cached_property
    def shares(self) -> np.ndarray:
        """Each part's share of the outline's weight."""
        return np.bincount(self.owners, self.outline.weights, self.parts.max())

    @cached_property
    def singly_painted(self) -> np.ndarray:
        """For each part, whether it has a hue that no other has."""
        regions = self.outline.regions
        paints = np.array(
            [
                np.bincount(regions[self.parts == 1 + k], minlength=1).argmax()
                for k in range(len(self.shares))
            ]
        )
        return (abs(np.r_[0, self.outline.palette][paints]) > 0.5) & (
            np.bincount(paints)[paints] == 1
        )

    @cached_property
    def scale(self) -> float:
        """s, the distance at which curves still count as partners.

        Closely set curves must be drawn more exactly to be told apart.
        """
        places, lengths = self.outline.places, self.outline.lengths
        area = (np.ptp(places.real) + 0.05) * (np.ptp(places.imag) + 0.05)
        return 0.09 * math.sqrt(area / lengths.sum())  # Area over length is their mean spacing.

    @cached_property
    def hull(self) -> np.ndarray:
        """The ink, with the strokes of paper within it."""
        return close(self.outline.regions > 0, BOLD)

    @cached_property
    def layouts(self) -> list[Layout]:
        """The whole logo, and then each loss that would change where the rest is framed.

        That is the loss of an outer part, of all but a group, or of a letter whose gap is closed.
        """
        count, boxes = len(self.shares), self._boxes
        still = np.zeros(count)
        layouts = [Layout(kept, still) for kept in (np.ones(count, bool), *self._list_groups())]
        for part in np.flatnonzero((self.shares > 0) & (self.shares < 0.999)).tolist():
            kept, others = np.arange(count) != part, (np.arange(count) != part) & (self.shares > 0)
            (left, _), (right, _) = low, high = boxes[part]
            rest = boxes[others, 0].min(axis=0), boxes[others, 1].max(axis=0)
            if max(*(rest[0] - low), *(high - rest[1])) > 0.04 and self.shares[part] < 0.7:
                layouts.append(Layout(kept, still))
            row = self._find_row(part) & kept
            before = row & (boxes[:, :, 0] < (left, right)).all(axis=1)
            after = row & (boxes[:, :, 0] > (left, right)).all(axis=1)
            if before.any() and after.any():
                layouts.append(Layout(kept, (left - boxes[after, 0, 0].min()) * after))
        return layouts

    def is_lettering(self, kept: np.ndarray | bool = True) -> bool:
        """Whether these parts, or all, are only a row of letters."""
        if len(parts := np.flatnonzero(kept & (self.shares > 0))) < 3:
            return False
        areas = np.bincount(self.parts.ravel())[1 + parts]
        heights = np.ptp(self._boxes[parts, :, 1], axis=1)
        alike = areas.max() < 2.5 * np.median(areas) and heights.max() < 1.7 * np.median(heights)
        return bool(alike and self._find_row(parts[heights.argmax()])[parts].all())

    @cached_property
    def letters(self) -> np.ndarray:
        """Marks the parts of the longest row of letters."""
        rows = [*map(self._find_row, range(len(self.shares))), *(kept for kept, _ in self.layouts)]
        none = np.zeros(len(self.shares), bool)
        return max(filter(self.is_lettering, rows), key=np.count_nonzero, default=none)

    @cached_property
    def _boxes(self) -> np.ndarray:
        """Parts×2×2: the least and the greatest x and y of each."""
        points = np.stack([self.outline.points.real, self.outline.points.imag], axis=1)
        boxes = np.zeros((len(self.shares), 2, 2))
        for part in np.unique(self.owners):
            own = points[self.owners == part]
            boxes[part] = own.min(axis=0), own.max(axis=0)
        return boxes

    def _list_groups(self) -> Iterator[np.ndarray]:
        """Parts that may be drawn without the rest, such as a symbol or a word.

        They are the largest part, and those on either side of a gap that is by far the widest.
        """
        used = self.shares > 0
        areas = np.ptp(self._boxes, axis=1).prod(axis=1)
        groups = [areas == areas.max()] if areas.max() > 1.8 * np.median(areas) else []
        for lows, highs in self._boxes[used].T if used.sum() > 3 else ():
            order = np.argsort(lows)
            gaps = lows[order][1:] - np.maximum.accumulate(highs[order])[:-1]
            if gaps.max() > max(0, 1.4 * np.sort(gaps)[-2]):
                before = np.zeros_like(used)
                before[np.flatnonzero(used)[order[: gaps.argmax() + 1]]] = True
                groups += [before, ~before]
        # The loss of a single part is a layout already.
        yield from (kept for kept in np.unique(groups, axis=0) if (used & ~kept).sum() > 1)

    def _find_row(self, part: int) -> np.ndarray:
        """Mark the parts that could be letters of one word with this one."""
        tops, bottoms = self._boxes[:, :, 1].T
        heights = bottoms - tops
        shared = np.minimum(bottoms, bottoms[part]) - np.maximum(tops, tops[part])
        shorter, taller = np.minimum(heights, heights[part]), np.maximum(heights, heights[part])
        return (shared > shorter / 2) & (taller < np.minimum(2.2 * shorter, _TALLEST_LETTER))


def prepare_logo(picture: np.ndarray) -> Logo:
    """From a framed reference."""
    outline = trace(picture, printed=True)
    return Logo(outline, split_into_parts(picture, outline))
