"""What a version keeps beside its SavedModel. None of it is code, or names a file or a person."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, get_args

import numpy as np

from logo_embed.arrays import LargeArray
from logo_embed.catalogue import MODELS, Level
from logo_embed.errors import RunError, UsageError
from logo_embed.files import read_arrays
from logo_embed.grades import Grader, same_logos
from logo_embed.likeness.features import Describe, Describer
from logo_embed.likeness.grader import LearntGrader, PartlyLearntGrader
from logo_embed.likeness.network import SHARES
from logo_embed.likeness.notes import set_notes_aside
from logo_embed.litert import LiteNetwork, measure_litert, run_litert
from logo_embed.pictures.framing import Framing, is_blank
from logo_embed.pictures.loading import frame_in_batches
from logo_embed.provenance import digest
from logo_embed.runs.numbering import EXTRAS, find_version
from logo_embed.runs.training_drawings import GAP_RATIO, TrainingDrawings
from logo_embed.study.framed import FramedStudy
from logo_embed.study.names import name_key
from logo_embed.study.problems import require_few_enough
from logo_embed.study.reading import PathLike

FORMAT = 2  # It differs from 1 only for the likeness model, so the others are still written as 1.
_FILES_AT_ONCE = 1024

_MOST_DRAWINGS, _MOST_VALUES = 2000, 2**22  # That a version keeps of those held out.


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """What `held_out.npz` keeps from the time of training, whatever logos are given later.

    That is the features of held-out drawings, and of the references then. Brands go by name.
    """

    features: np.ndarray
    brands: np.ndarray
    references: np.ndarray
    reference_brands: np.ndarray

    @classmethod
    def choose(
        cls,
        framed: FramedStudy,
        features: LargeArray,
        trained: np.ndarray,
        grader: Grader,
        names: tuple[str, ...],
    ) -> HeldOut:
        """An even sample of the drawings that did not train. `names` are the grader's brands."""
        rows = np.flatnonzero(~trained & ~framed.blank)
        count = min(len(rows), _MOST_DRAWINGS, _MOST_VALUES // features.shape[1])
        rows = rows[np.linspace(0, len(rows) - 1, count).round().astype(int)]
        return cls(
            features=features[rows].astype("float16"),
            brands=np.array(framed.study.brands)[framed.brands[rows]],
            references=grader.references,
            reference_brands=np.array(names)[grader.brands],
        )

    def pair_logos(self, references: np.ndarray, brands: Sequence[str]) -> np.ndarray:
        """Whether each reference at training is each of these, whose brands are given by name.

        A network that has learnt little gives unlike logos much the same features. So a picture
        that is not the very same must keep its name, and lie far nearer than other brands' do.
        """
        cosines, among = self.references @ references.T, self.references @ self.references.T
        rivals = among.max(
            axis=1, where=~self.pair_names(self.reference_brands.tolist()), initial=-1
        )
        apart = 1 - cosines < GAP_RATIO * (1 - rivals[:, None])
        saved_again = same_logos(self.references, references) & self.pair_names(brands) & apart
        return np.isclose(cosines, 1) | saved_again

    def pair_names(self, brands: Sequence[str]) -> np.ndarray:
        """Whether each reference at training was of each of these brands."""
        return np.equal.outer([*map(name_key, self.reference_brands)], [*map(name_key, brands)])


@dataclass(frozen=True, kw_only=True)
class Version:
    """A trained model, ready to embed and grade without TensorFlow.

    `record` says how it came about: settings, library versions, history and figures.
    """

    model: str
    level: Level  # What it learnt from.
    simulated: bool
    brands: tuple[str, ...]  # Those that the grader knows.
    framing: Framing
    litert: bytes
    grader: Grader
    training: TrainingDrawings
    training_brands: tuple[str, ...]  # What `training.brands` numbers, whatever logos came since.
    held_out: HeldOut
    thresholds: tuple[float, ...] | None = None  # See runs/nearness.py.
    record: Mapping[str, Any]

    @property
    def reference_brands(self) -> list[str]:
        """The name of each of the grader's references' brands."""
        return [self.brands[place] for place in self.grader.brands]

    @property
    def had_references(self) -> bool:
        """Whether it trained beside true logos. If not, each brand's mean drawing stood in."""
        means, references = self.training.average_by_brand(), self.held_out.references
        return means.shape != references.shape or not np.allclose(means, references)

    @property
    def asked_flat(self) -> bool | None:
        """What training was told the references are. None if it judged them itself."""
        asked = self.record.get("flat")
        return None if asked is None else bool(asked)

    @cached_property
    def describe(self) -> Describe:
        """Only the `likeness` model's network is slow enough to be worth a cache or a GPU."""
        if isinstance(self.grader, LearntGrader):
            return Describer(self.litert)
        return partial(run_litert, self.litert)

    def features(self, framed: np.ndarray) -> np.ndarray:
        """What the network gives for pictures framed by `framing`, and the grader takes."""
        return self.describe(framed)[:]

    def study_features(self, framed: FramedStudy) -> LargeArray:
        """The features of all a study's drawings, however many."""
        return self.describe(framed.pictures)

    def set_notes_aside(self, framed: FramedStudy) -> np.ndarray:
        """Take notes out of a study's pictures, if the model does that, and mark the drawings."""
        if isinstance(self.grader, LearntGrader) and self.grader.on_siglip:
            study = replace(framed.study, flat=self.asked_flat)
            return set_notes_aside(replace(framed, study=study))
        return np.zeros(len(framed.blank), bool)

    def read_features(
        self, files: Sequence[Path], failures: dict[Path, str]
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Picture files framed, their features, and which of them are blank, a batch at a time.

        One that is unreadable counts as blank, and its message is added to `failures`.
        """
        if not files:
            return
        network = LiteNetwork(self.litert, len(files))
        logos = [is_reference(file) for file in files]
        with closing(
            frame_in_batches(files, logos, self.framing, _FILES_AT_ONCE, hashed=False)
        ) as batches:
            for number, framed in enumerate(batches):
                start, pictures = number * _FILES_AT_ONCE, framed.pictures[:]
                failures.update({files[start + row]: text for row, text in framed.failures.items()})
                yield pictures, network(pictures)[:], is_blank(pictures)

    def require_fit_for(self, data: PathLike | None, colour: bool | None) -> None:
        """Raise UsageError if the built-in study would stand in for one that was not named.

        Or if `colour` asks for what the model was not trained to do.
        """
        if colour not in (None, self.framing.colour):
            seen, option = ("grey", "--colour") if colour else ("colour", "--no-colour")
            raise UsageError(
                f"This run sees pictures in {seen}. Leave {option} out, or train again with it."
            )
        if data is None and not self.simulated:
            raise UsageError(
                "This run was not trained on the built-in study. Name yours with --data."
            )

    def require_trained_as(self, flat: bool | None) -> None:
        """Raise UsageError if `flat` is not what the `likeness` model took its references for."""
        grader = self.grader
        if flat is not None and isinstance(grader, LearntGrader) and (grader.flat != flat).any():
            taken, option = ("photographs", "--flat") if flat else ("flat graphics", "--no-flat")
            raise UsageError(
                f"This run takes its references for {taken}. Leave {option} out, or train again "
                "with it."
            )


def is_reference(file: Path) -> bool:
    """Whether a file lies where a study keeps its true logos, and so is read as they are."""
    return any(folder.casefold() == "references" for folder in file.parts[-3:-1])


def require_room(model: str, drawings: int, place: Path) -> None:
    """Raise StudyError if the model's embeddings of so many drawings would fill the memory."""
    if spec := MODELS.get(model):
        require_few_enough(place, drawings, spec.most_drawings, f"the {model} model")


def write_version(version: Version, folder: Path) -> None:
    """Write everything but the SavedModel and the Keras models."""
    extras = folder / EXTRAS
    (extras / "model.tflite").write_bytes(version.litert)
    np.savez(extras / "embeddings.npz", **vars(version.training))
    np.savez(extras / "grader.npz", **vars(version.grader))
    np.savez(extras / "held_out.npz", **vars(version.held_out))
    described = {
        "format": FORMAT if isinstance(version.grader, LearntGrader) else 1,
        "model": version.model,
        "learnt_from": version.level,
        "simulated": version.simulated,
        "brands": version.brands,
        "training_brands": version.training_brands,
        "held_out": True,
        "thresholds": version.thresholds,
        "framing": asdict(version.framing),
        "litert_sha256": digest(version.litert),
        **version.record,
    }
    (extras / "run.json").write_text(json.dumps(described, indent=2) + "\n", encoding="utf-8")


def read_version(run: Path) -> Version:
    """Open a version, or a run's newest. Raises RunError if it is damaged or of a newer format."""
    folder = find_version(run)
    try:
        return _check(_read(folder / EXTRAS))
    except (OSError, ValueError, LookupError, TypeError, RuntimeError) as error:
        raise RunError(
            f"{folder}: the version is damaged ({error}). Copy it again, or train another."
        ) from error


def _read(extras: Path) -> Version:
    record = dict(json.loads((extras / "run.json").read_bytes()))
    if (written_as := record.pop("format")) > FORMAT:
        raise RunError(
            f"{extras.parent}: a newer logo-embed wrote this version. Upgrade to use it."
        )
    litert = (extras / "model.tflite").read_bytes()
    # LiteRT would run damaged weights without complaint.
    if digest(litert) != record.pop("litert_sha256"):
        raise ValueError("model.tflite has changed")
    grader, brands = read_arrays(extras / "grader.npz"), record.pop("brands")
    kind = LearntGrader if "templates" in grader else Grader
    if kind is LearntGrader and written_as == 1:
        grader = _migrate_grader(grader)
    del record["held_out"]
    return Version(
        model=record.pop("model"),
        level=record.pop("learnt_from"),
        simulated=record.pop("simulated"),
        brands=tuple(brands),
        framing=Framing(**record.pop("framing")),
        litert=litert,
        grader=(PartlyLearntGrader if "learnt" in grader else kind)(**grader),
        training=TrainingDrawings(**read_arrays(extras / "embeddings.npz")),
        training_brands=tuple(record.pop("training_brands")),
        held_out=HeldOut(**read_arrays(extras / "held_out.npz")),
        thresholds=tuple(map(float, record.pop("thresholds") or ())) or None,
        record=record,
    )


def _migrate_grader(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Format 1's `likeness` grader in format 2. It matches no outlines, and so grades as it did."""
    count, size = arrays["references"].shape
    biases = ["biases", "contrast_biases"] if "contrasts" in arrays else ["biases"]
    return arrays | {
        **dict.fromkeys(biases, np.zeros(count, "float32")),
        "parts": np.zeros(size, int),
        "pictures": np.empty((count, 0, 0, 3), "uint8"),
        "severity": np.zeros(count, "float32"),
        "par": np.ones(count, "float32"),
    }


def _check(version: Version) -> Version:
    """Each file can be whole and yet be edited, or come from another version."""
    grader, training, held = version.grader, version.training, version.held_out
    side, size = measure_litert(version.litert)
    probe = grader.references[:1]
    if not (
        version.level in get_args(Level)
        and all(
            isinstance(name, str)
            for name in (version.model, *version.brands, *version.training_brands)
        )
        and (version.framing.side, grader.references.shape[1]) == (side, size)
        and grader.grade(probe, np.zeros(1, bool)).shape == (1, len(version.brands))
        and (not isinstance(grader, LearntGrader) or _fits_together(grader, side))
        and grader.embed(probe).shape[1:] == training.embeddings.shape[1:]
        and (not version.thresholds or len(version.thresholds) == 2)
        and training.brands.max() < len(version.training_brands)
        and len({len(array) for array in vars(training).values()}) == 1
        and held.features.shape == (len(held.brands), size)
        and held.references.shape == (len(held.reference_brands), size)
        and set(held.reference_brands) == set(version.training_brands)
    ):
        raise ValueError("its files do not agree with each other")
    return version


def _fits_together(grader: LearntGrader, side: int) -> bool:
    count, size = grader.references.shape
    return (
        grader.severity.shape == grader.par.shape == (count,)
        and grader.parts.shape == (size,)
        and set(np.unique(grader.parts)) <= set(range(len(SHARES)))
        and grader.pictures.dtype == "uint8"
        and (grader.pictures.shape == (count, side, side, 3) or not grader.flat.any())
    )


def list_jobs(run: Path) -> dict[int, str | None]:
    """The digest of the job that trained each of a run's versions, by the version's number."""
    jobs = {}
    for file in run.glob(f"[0-9]*/{EXTRAS}/run.json"):
        with suppress(OSError, ValueError, TypeError):
            jobs[int(file.parents[1].name)] = dict(json.loads(file.read_bytes())).get("job_sha256")
    return jobs
