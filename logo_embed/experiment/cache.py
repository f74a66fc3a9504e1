"""What one run of one model gave, and the files that keep finished runs."""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path
from typing import Self

import numpy as np

from logo_embed.experiment.plan import Candidate, Settings, Split
from logo_embed.files import replacing
from logo_embed.grades import Grader
from logo_embed.study.framed import FramedStudy

FOLDER = "finished"


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """The embeddings of a study's drawings and references, and each drawing's grade."""

    drawings: np.ndarray
    references: np.ndarray
    likeness: np.ndarray  # NaN in a study without references.
    seconds: float = 0  # That training took.

    @classmethod
    def by_distance(
        cls, framed: FramedStudy, drawings: np.ndarray, references: np.ndarray, seconds: float = 0
    ) -> Self:
        """Grade as the paper does, by how near each drawing lies to its brand's logo."""
        likeness = np.full(len(drawings), np.nan)
        if len(references):
            grader = Grader(references=references, brands=framed.reference_brands)
            likeness = grader.grade_as(framed.brands, drawings, framed.blank)
        return cls(drawings=drawings, references=references, likeness=likeness, seconds=seconds)


class RunCache:
    """Finished runs, each named by a hash of all that it came from, so none is ever stale."""

    def __init__(self, out: Path, framed: FramedStudy, settings: Settings, weights: str) -> None:
        """`weights` is a hash of the pretrained ones, if any candidate has them."""
        self._folder, self._framed, self._settings = out / FOLDER, framed, settings
        self._weights, study = weights, framed.study
        self._files = [d.file or "" for d in study.drawings] + [r.file for r in study.references]
        named = json.dumps([metadata.version("logo-embed"), self._files])
        self._study = hashlib.sha256(named.encode())
        for array in (framed.pictures[:], framed.brands, framed.groups, framed.references):
            self._study.update(array.data)

    def has(self, candidate: Candidate, split: Split) -> bool:
        """Whether the run is there, and not damaged."""
        try:
            for view in candidate.views:
                self._load(view, candidate, split)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return False
        return True

    def keep(self, candidate: Candidate, split: Split, outcomes: Mapping[str, Outcome]) -> None:
        for view, outcome in outcomes.items():
            with replacing(self._path(view, candidate, split)) as draft:
                np.savez(
                    draft,
                    files=self._files,
                    embeddings=np.concatenate([outcome.drawings, outcome.references]),
                    likeness=outcome.likeness,
                    held_out=split.held_out,
                    seconds=outcome.seconds,
                    simulated=self._framed.study.simulated,
                )

    def gather(self, candidates: list[Candidate], splits: list[Split]) -> dict[str, list[Outcome]]:
        """The outcome of every split, for each view of each candidate."""
        return {
            view: [self._load(view, candidate, split) for split in splits]
            for candidate in candidates
            for view in candidate.views
        }

    def _load(self, view: str, candidate: Candidate, split: Split) -> Outcome:
        with self._path(view, candidate, split).open("rb") as file, np.load(file) as kept:
            drawings, references = np.split(kept["embeddings"], [len(split.trained)])
            likeness, seconds = kept["likeness"], float(kept["seconds"])
        return Outcome(drawings=drawings, references=references, likeness=likeness, seconds=seconds)

    def _path(self, view: str, candidate: Candidate, split: Split) -> Path:
        digest = self._study.copy()
        settings = self._settings.steps, self._settings.precision, split.seed
        digest.update(json.dumps([asdict(candidate.recipe), settings]).encode())
        digest.update(split.trained.data)
        if candidate.pretrained:
            digest.update(self._weights.encode())
        if candidate.recipe.relevance:
            digest.update(self._framed.ratings[split.trained].data)
        return self._folder / f"{view}-{split.run:02}-{digest.hexdigest()[:12]}.npz"
