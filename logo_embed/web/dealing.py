"""Which drawing each rater gets next, so that the rated ones are a fair sample at any moment.

Each drawing has a random, fixed priority. The brand with the fewest ratings goes next, and gives
its unrated drawing of the lowest priority. So a drawing that arrives late has the chance that it
would have had from the start, and one that a rater walks away from comes up again.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from time import monotonic
from typing import NamedTuple

import numpy as np

HAND = 3  # Dealt ahead, so that the browser has the next drawing before it is needed.
HELD_FOR = 300  # Seconds, after which an idle rater's hand goes back.


class Card(NamedTuple):
    file: str
    brand: str
    priority: float  # From 0 to 1.


class Deck:
    """The drawings, who has rated each, and who is about to. One thread at a time may use it."""

    def __init__(self, second_opinions: float) -> None:
        self._share = second_opinions
        self._hands: dict[str, list[str]] = defaultdict(list)
        self._seen_at: dict[str, float] = {}
        self.load([], [])

    def load(
        self,
        cards: Sequence[Card],
        ratings: Iterable[tuple[str | None, str]],
        doubled: Iterable[str] = (),
    ) -> None:
        """Take the study as it now is. Each rating is its rater and its file.

        `doubled` has the file of each rating that is listed under two names.
        """
        self._files = [card.file for card in cards]
        self._places = {file: place for place, file in enumerate(self._files)}
        self._brands = np.unique([card.brand for card in cards], return_inverse=True)[1]
        self._priorities = np.array([card.priority for card in cards])
        self._counts = np.zeros(len(cards), int)
        self._usable = np.ones(len(cards), bool)
        self._rated: dict[str | None, list[int]] = defaultdict(list)
        for rater, file in ratings:
            if (place := self._places.get(file)) is not None:
                self._rated[rater].append(place)
                self._counts[place] += 1
        for file in filter(self._places.__contains__, doubled):
            self._counts[self._places[file]] -= 1

    @property
    def coverage(self) -> tuple[int, int]:
        """How many drawings have a rating, and how many there are."""
        return int(np.count_nonzero(self._counts[self._usable])), int(self._usable.sum())

    def deal(self, rater: str, most: int = HAND, known_as: str | None = None) -> list[str]:
        """The rater's hand, filled up. Ratings under the name `known_as` are theirs too."""
        self._seen_at[rater] = now = monotonic()
        for idle in [name for name, at in self._seen_at.items() if now - at > HELD_FOR]:
            del self._seen_at[idle]
            self._hands.pop(idle, None)
        fresh, load = self._usable.copy(), self._counts.copy()
        fresh[self._rated[rater] + (self._rated[known_as] if known_as else [])] = False
        hand = self._hands[rater]
        hand[:] = [file for file in hand if file in self._places and fresh[self._places[file]]]
        for name, files in self._hands.items():
            held = [self._places[file] for file in files if file in self._places]
            load[held] += 1
            fresh[held] &= name != rater
        while len(hand) < min(most, HAND) and fresh.any():
            turn = len(self._rated[rater]) + len(hand)
            second = int((turn + 1) * self._share + 1e-9) > int(turn * self._share + 1e-9)
            level = 1 if second and (load[fresh] == 1).any() else load[fresh].min()
            done = np.bincount(self._brands, load > level)[self._brands]
            place = np.where(fresh & (load == level), done + self._priorities, np.inf).argmin()
            hand.append(self._files[place])
            fresh[place], load[place] = False, load[place] + 1
        return hand[:most]

    def note_rating(self, rater: str, file: str) -> None:
        if (place := self._places.get(file)) is not None and place not in self._rated[rater]:
            self._rated[rater].append(place)
            self._counts[place] += 1

    def take_back(self, rater: str, file: str) -> None:
        """Forget a rating, and put its drawing first in the rater's hand."""
        if (place := self._places.get(file)) in self._rated[rater]:
            self._rated[rater].remove(place)
            self._counts[place] -= 1
            self._hands[rater].insert(0, file)

    def discard(self, file: str) -> None:
        """Deal a drawing no more, as it cannot be shown."""
        if file in self._places:
            self._usable[self._places[file]] = False
