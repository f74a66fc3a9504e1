"""Set aside a note, tick or doodle that lies clear of a drawing, but not a logo's own parts.

A framed picture's ink falls into clusters whose convex hulls lie apart. Any set S of them that the
rest lie clear of could be the drawing, and so could all of them. The drawing is the one of least

    cost(S) = max(d(S), ε) / share(S),

where d is the chamfer distance to the nearest layout of the brand's logo, and share is the part of
the clusters' weight that S holds. The layouts are the logo as it is and with its detached parts
moved further out, each also mirrored. A cluster's weight is the root of its area times the breadth
of its broadest mark, so small writing weighs little, however much of it there is.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import batched, combinations, compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy

from logo_embed.cache import remember_each
from logo_embed.likeness.regions import are_flat
from logo_embed.pictures.framing import Framing, erase, frame_page, is_blank
from logo_embed.pictures.loading import open_page
from logo_embed.provenance import describe_code, digest
from logo_embed.study.framed import FramedStudy

_APART = 0.1  # Of the longer side of all the ink. A smaller gap leaves one cluster.
_CLEAR = 0.2  # Of the drawing's longer side. A nearer part belongs to it, if only as an error.
_SPACED = 1.5  # The same, of the gaps between the drawing's own neighbouring clusters.
_EPSILON = 0.02  # Of the longer side. Faithful drawings differ by this, so nearer is no better.
_MOVES = (0.1, 0.2, 0.4)  # How much further out a part may be, over the logo's longer side.
_MOST = 0.4  # Of the weight that is set aside at once. More is a second drawing, not a note.
_SLIGHT = 0.1  # The same where the reference is a photograph.
_MOST_CLUSTERS = 8  # A picture with more is scattered marks, and has no main cluster.
_MOST_MARKS = 500  # Joining takes memory that is quadratic in their number.
_ROUNDS = 3  # A far note shrinks the picture, and can hide the gap to a nearer one.

_INKED = 220  # Of 255, in the darkest channel.
_CELLS = 88  # Along a side of the grid on which clusters are found.
_GRID = 40  # Along a side of the grid on which shapes are compared.
_DIRECTIONS = np.array([f(np.arange(16) * np.pi / 8) for f in (np.cos, np.sin)])


class _Ink(NamedTuple):
    """A framed picture's P inked cells. Marks and clusters are numbered from 0."""

    points: np.ndarray  # P×2.
    marks: np.ndarray  # Cells that touch make one mark.
    clusters: np.ndarray


class _Logo(NamedTuple):
    """L layouts of a brand's references, each on a flattened grid."""

    distances: np.ndarray  # From each cell to the nearest ink.
    edges: np.ndarray  # Weights that add up to 1 on the edges of the ink.
    flat: bool


def set_notes_aside(framed: FramedStudy) -> np.ndarray:
    """Frame again, without its note, each drawing that has one, and mark those.

    The pictures are replaced in place, and the hashes stay those of the files.
    """
    # A mark that is plainly a stray has gone already, when the picture was cleaned.
    cleaned = framed.study.cleaned
    noted = np.array([cleaned.get(d.file or "") is False for d in framed.study.drawings], bool)
    # `check` comes here with whatever could be read.
    usable = ~is_blank(framed.references)
    if not (known := set(framed.reference_brands[usable])) or not framed.framing.crop:
        return noted

    @lru_cache(maxsize=1)  # Drawings come in order of brand.
    def logo_of(brand: int) -> _Logo:
        own = usable & (framed.reference_brands == brand)
        return _lay_out(framed.references[own], framed.study.flat)

    def find_note(picture: np.ndarray, row: int) -> np.ndarray | None:
        return _find_note(picture, partial(logo_of, framed.brands[row]))

    def have_notes(rows: Sequence[int], places: list[int]) -> Iterator[bytes]:
        for row in (rows[place] for place in places):
            yield bytes([find_note(framed.pictures[row], row) is not None])

    study, owners = framed.study, framed.reference_brands
    causes = {
        brand: digest("note", describe_code(), study.flat, framed.references[owners == brand])
        for brand in known
    }
    drawn = np.flatnonzero(~framed.blank & np.isin(framed.brands, list(known))).tolist()
    for rows in batched(drawn, 256, strict=False):
        keys = [digest(causes[framed.brands[row]], framed.pictures[row]) for row in rows]
        for row in compress(rows, map(any, remember_each(keys, partial(have_notes, rows)))):
            picture, path = framed.pictures[row], study.root / (study.drawings[row].file or "")
            again = _frame_without_notes(picture, path, framed.framing, partial(find_note, row=row))
            if again is not picture:
                framed.pictures[row : row + 1], noted[row] = again[None], True
    return noted


def _find_note(picture: np.ndarray, logo: Callable[[], _Logo]) -> np.ndarray | None:
    """The pixels of a frame that lie nearer to a note than to the drawing, if it has a note."""
    ink = _find_clusters(picture)
    if not 0 < ink.clusters.max(initial=0) < _MOST_CLUSTERS:
        return None
    kept = _choose_drawing(ink, logo())
    return None if kept.all() else _mark_nearest(ink.points, ~kept, len(picture))


def _frame_without_notes(
    picture: np.ndarray,
    path: Path,
    framing: Framing,
    find_note: Callable[[np.ndarray], np.ndarray | None],
) -> np.ndarray:
    """The framed picture itself if it has no note, and else a new one from its file."""
    page = None
    for _ in range(_ROUNDS):
        if (note := find_note(picture)) is None:
            break
        page = erase(page or open_page(path), note)
        if is_blank(again := frame_page(page, framing))[0]:
            break
        picture = again[0]
    return picture


def _find_clusters(picture: np.ndarray, gap: float = _APART) -> _Ink:
    """Join marks until all hulls lie apart by `gap`, as a share of the longer side of the ink."""
    inked = np.minimum(np.minimum(picture[..., 0], picture[..., 1]), picture[..., 2]) < _INKED
    starts = np.arange(0, len(picture), _cell_side(len(picture)))
    for axis in (0, 1):
        inked = np.logical_or.reduceat(inked, starts, axis)
    points, (labels, count) = np.argwhere(inked), scipy.ndimage.label(inked, np.ones((3, 3)))
    clusters = marks = labels[inked] - 1
    if count > _MOST_MARKS:
        return _Ink(points, marks, np.zeros_like(marks))
    if count > 1:
        least, hulls = gap * _longer_side(points), _merge(points @ _DIRECTIONS, marks)
    while count > 1:
        count, joined = scipy.sparse.csgraph.connected_components(
            _measure_gaps(hulls, hulls) < least, directed=False
        )
        if count == len(hulls):
            break
        clusters, hulls = joined[clusters], _merge(hulls, joined)
    return _Ink(points, marks, clusters)


def _cell_side(side: int) -> int:
    return max(side // _CELLS, 1)


def _longer_side(points: np.ndarray) -> float:
    return float(np.ptp(points, axis=0).max() + 1)


def _merge(values: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """The greatest of each cluster's rows. Of u·x, that is its hull's support function h(u)."""
    order = np.argsort(clusters, kind="stable")
    starts = np.searchsorted(clusters[order], np.arange(clusters.max() + 1))
    return np.maximum.reduceat(values[order], starts)


def _measure_gaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The distance between each pair of hulls: the most of -h₁(u) - h₂(-u) over directions u."""
    return -(first[:, None] + _turn_about(second)).min(axis=2)


def _measure_widths(hulls: np.ndarray) -> np.ndarray:
    """Each hull's width in each direction: h(u) + h(-u), and one cell."""
    return hulls + _turn_about(hulls) + 1


def _turn_about(hulls: np.ndarray) -> np.ndarray:
    return np.roll(hulls, hulls.shape[1] // 2, axis=1)


def _choose_drawing(ink: _Ink, logo: _Logo) -> np.ndarray:
    """Mark the points of the set of clusters that costs least."""
    reaches = ink.points @ _DIRECTIONS
    hulls = _merge(reaches, ink.clusters)
    widths, breadths = _measure_widths(hulls), _measure_widths(_merge(reaches, ink.marks)).min(1)
    broadest = _merge(breadths[ink.marks], ink.clusters)
    weights = np.sqrt(widths.min(axis=1) * widths.max(axis=1)) * broadest
    costs = {}
    for count in range(len(hulls), 0, -1):
        for chosen in combinations(range(len(hulls)), count):
            inside = np.isin(np.arange(len(hulls)), chosen)
            own, share = ink.points[inside[ink.clusters]], weights[inside].sum() / weights.sum()
            gaps = _measure_gaps(hulls[inside].max(axis=0, keepdims=True), hulls[~inside])
            # The letters of a widely spaced word lie as far from each other as a note would.
            spacing = np.sort(_measure_gaps(hulls[inside], hulls[inside]))[:, :2].max()
            clear = (gaps >= max(_CLEAR * _longer_side(own), _SPACED * spacing)).all()
            if clear and share > 1 - (_MOST if logo.flat else _SLIGHT):
                costs[chosen] = max(_measure_distance(own, logo), _EPSILON) / share
    return np.isin(ink.clusters, min(costs, key=costs.__getitem__))


def _measure_distance(points: np.ndarray, logo: _Logo) -> float:
    """The least, over layouts, of the mean distances from drawing to logo and back, averaged.

    Only the logo's edges need ink near them, so that a shape may be filled or outlined.
    """
    inked = _rasterise(points)
    there = logo.distances[:, inked.ravel()].mean(axis=1)
    back = logo.edges @ _map_distances(inked)
    return float((there + back).min() / 2)


def _rasterise(points: np.ndarray) -> np.ndarray:
    """The points on a grid, centred and at full size. Proportions go halfway to a square's."""
    low, sides = points.min(axis=0), np.ptp(points, axis=0)
    scale = (_GRID - 1) / np.sqrt((sides + 1) * (sides.max() + 1))
    cells = ((points - low - sides / 2) * scale + _GRID / 2).astype(int)
    inked = np.zeros((_GRID, _GRID), bool)
    inked[*cells.T] = True
    return inked


def _map_distances(inked: np.ndarray) -> np.ndarray:
    return scipy.ndimage.distance_transform_edt(~inked).ravel() / _GRID


def _lay_out(references: np.ndarray, flat: bool | None) -> _Logo:
    grids = [_rasterise(points) for picture in references for points in _move_parts(picture)]
    grids += [grid[:, ::-1] for grid in grids]
    edges = np.array([(grid & ~scipy.ndimage.binary_erosion(grid)).ravel() for grid in grids])
    return _Logo(
        distances=np.array([_map_distances(grid) for grid in grids], "float32"),
        edges=(edges / edges.sum(axis=1, keepdims=True)).astype("float32"),
        flat=are_flat(references, flat),
    )


def _move_parts(reference: np.ndarray) -> Iterator[np.ndarray]:
    """A logo's inked cells: as they are, with each detached part moved out, and with all spread."""
    points = _find_clusters(reference).points
    yield points
    side, counts = _longer_side(points), {1}
    # A wider gap joins letters into a word.
    for gap in np.linspace(0.01, _APART, 10):
        clusters = _find_clusters(reference, gap).clusters
        if (count := clusters.max() + 1) in counts:
            continue
        counts.add(count)
        centres = np.array([points[clusters == part].mean(axis=0) for part in range(count)])
        for move in _MOVES:
            yield points + 2 * move * centres[clusters]
        for part in np.argsort(-np.bincount(clusters))[:_MOST_CLUSTERS]:
            moved = clusters == part
            away = centres[part] - points[~moved].mean(axis=0)
            away *= side / max(float(np.hypot(*away)), 1)
            yield from (points + move * np.outer(moved, away) for move in _MOVES)


def _mark_nearest(points: np.ndarray, notes: np.ndarray, side: int) -> np.ndarray:
    """The pixels of a frame that are nearer to the points marked in `notes` than to the others."""
    cell = _cell_side(side)
    distances = []
    for own in (points[notes], points[~notes]):
        bare = np.ones((side, side), bool)
        bare[*(own * cell).T] = False
        distances.append(scipy.ndimage.distance_transform_edt(bare))
    return np.less(*distances)
