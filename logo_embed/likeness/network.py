"""The `likeness` model's network: SigLIP's vision transformer, beside edges' directions and hues.

It learns nothing from a study, so one pass serves every fold.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import safetensors
import skimage

from logo_embed.cache import remember
from logo_embed.graphs import Graph, Node, Quantised
from logo_embed.likeness.weights import HEAD, LAYERS, PATCH, PATCHES, digest_weights
from logo_embed.provenance import describe_code, digest

Weights = Callable[[str], np.ndarray]  # By name, within the vision transformer.

# The parts of the features, in order, and each one's share of their squared length.
KIND, DETAIL, EDGES, HUES = range(4)
SHARES = np.array([0.28, 0.32, 0.3, 0.1])

_SOFTNESS = 1.2  # The standard deviation of a blur, in pixels.
_DETAIL_LAYER = 7
_CELLS = {KIND: 2, DETAIL: 4, EDGES: 8, HUES: 3}  # A side of each part's grid.
_DIRECTIONS, _COLOURS = 8, 12


def load_network(weights: Path, side: int, *, exact: bool) -> bytes:
    """The network for LiteRT, on a file that `find_weights` gave. `Graph` explains `exact`."""

    def build() -> bytes:
        with safetensors.safe_open(weights, "numpy") as stored:
            graph = Graph((side, side, 3), exact=exact)
            features = _describe(graph.input, lambda n: stored.get_tensor(f"vision_model.{n}"))
        return graph.finish(features)

    return remember(digest("network", digest_weights(weights), describe_code(), side, exact), build)


def label_parts(size: int) -> np.ndarray:
    """The part that each of the network's `size` features belongs to."""
    kind, detail, edges, hues = (cells**2 for cells in _CELLS.values())
    edges, hues = edges * _DIRECTIONS, hues * (_COLOURS + 1)
    width = (size - edges - hues) // (kind + detail // 2)
    return np.repeat(list(_CELLS), [kind * width, detail * width // 2, edges, hues])


def _describe(pictures: Node, weights: Weights) -> Node:
    """From framed pictures to features of length 1.

    Each part keeps a coarse grid of where things lie, so a mirrored or missing part shows.
    """
    ink = pictures * (-1 / 255) + 1
    tokens = _apply_transformer(_apply_softening(ink) * -255 + 255, weights)
    parts = [
        _apply_grid(tokens[LAYERS], _CELLS[KIND], blur=0.6),
        _apply_grid(_apply_narrowing(tokens[_DETAIL_LAYER]), _CELLS[DETAIL], blur=0.35),
        _apply_grid(_apply_directions(ink), _CELLS[EDGES], blur=0.5).sqrt(),
        _apply_grid(_apply_hues(ink), _CELLS[HUES], blur=0.5).sqrt(),
    ]
    return pictures.graph.concatenate(
        [
            part * ((part.square().sum() + 1e-12).rsqrt() * share**0.5)
            for part, share in zip(parts, SHARES, strict=True)
        ]
    )


def _apply_softening(ink: Node) -> Node:
    """A slight blur, with the strongest ink at full strength again.

    SigLIP notices how sharp a line is, which tells of the camera and not of the drawing.
    """
    side = ink.shape[1]
    bell = np.exp(-(((np.arange(side) - np.arange(side)[:, None]) / _SOFTNESS) ** 2) / 2).round(4)
    bell /= bell.sum(axis=1, keepdims=True)
    planes = ink.transpose(0, 3, 2, 1).dense(bell).transpose(0, 1, 3, 2).dense(bell)
    soft = planes.transpose(0, 2, 3, 1).reshape(side * side * 3)
    return (soft / (soft.max() + 1e-3)).reshape(side, side, 3)


def _apply_transformer(pictures: Node, weights: Weights) -> list[Node]:
    """The normalised tokens after no layer, one layer and so on, each as N×patches×width."""
    count = pictures.shape[1] // PATCH
    patches = (pictures * (1 / 127.5) - 1).reshape(PATCH, count, PATCH * 3).transpose(0, 2, 1, 3)
    kernel = weights("embeddings.patch_embedding.weight").transpose(0, 2, 3, 1)
    x = patches.reshape(count**2, kernel[0].size).dense(
        kernel.reshape(len(kernel), -1), weights("embeddings.patch_embedding.bias")
    )
    places = weights("embeddings.position_embedding.weight").reshape(PATCHES, PATCHES, -1)
    places = skimage.transform.resize(places, (count, count), 3, "edge", anti_aliasing=False)
    x += places.reshape(count**2, -1)

    tokens = [_apply_normalisation(x)]
    for name in (f"encoder.layers.{number}" for number in range(LAYERS)):
        x += _apply_attention(tokens[-1], weights, name)
        wide = _apply_dense(_apply_normalisation(x), weights, name, "mlp.fc1", "layer_norm2")
        x += _apply_dense(wide.gelu(), weights, name, "mlp.fc2")
        tokens.append(_apply_normalisation(x))
    return tokens


def _apply_attention(x: Node, weights: Weights, name: str) -> Node:
    """softmax(Q Kᵀ / √d) V, for each head."""
    _, count, width = x.shape
    queries, keys, values = (
        _apply_dense(x, weights, name, f"self_attn.{each}_proj", "layer_norm1").reshape(
            count, width // HEAD, HEAD
        )
        for each in "qkv"
    )
    attention = (queries * HEAD**-0.5).transpose(0, 2, 1, 3) @ keys.transpose(0, 2, 3, 1)
    mixed = (attention.softmax() @ values.transpose(0, 2, 1, 3)).transpose(0, 2, 1, 3)
    return _apply_dense(mixed.reshape(count, width), weights, name, "self_attn.out_proj")


def _apply_normalisation(x: Node) -> Node:
    """Layer normalisation, without its scale and shift. The next dense layer takes those in."""
    x -= x.mean()
    return x * (x.square().mean() + 1e-6).rsqrt()


def _apply_dense(x: Node, weights: Weights, name: str, layer: str, norm: str | None = None) -> Node:
    """W (g x + h) + b = (W g) x + (W h + b), where `norm` has the scale g and the shift h."""
    kernel, bias = weights(f"{name}.{layer}.weight"), weights(f"{name}.{layer}.bias")
    if norm:
        bias = bias + np.sum(kernel * weights(f"{name}.{norm}.bias"), axis=1)
        kernel = kernel * weights(f"{name}.{norm}.weight")
    return x.dense(Quantised.round(kernel), bias)


def _apply_narrowing(x: Node) -> Node:
    """Half the channels, by a random rotation, which keeps cosines nearly as they were."""
    width = x.shape[-1]
    basis, _ = np.linalg.qr(np.random.RandomState(0).normal(size=(width, width // 2)))
    return x.dense(Quantised.round(basis.T))


def _apply_directions(ink: Node) -> Node:
    """The strength of edges in eight directions, alike for a drawn line and a filled outline."""
    side = ink.shape[1]
    apart = (np.arange(side) - np.arange(1, side, 3)[:, None]) / (side / 56)
    bell = np.exp(-(apart**2) / 2).round(6)
    smooth, slope = (each / bell.sum(axis=1, keepdims=True) for each in (bell, apart * bell))
    # The frame's own edge is no edge.
    slope -= smooth * slope.sum(axis=1, keepdims=True)
    grey = (ink.mean() + ink.max()).reshape(side, side)
    gradient = ink.graph.concatenate(
        [
            grey.transpose(0, 2, 1)
            .dense(down)
            .transpose(0, 2, 1)
            .dense(across)
            .reshape(len(bell) ** 2, 1)
            for down, across in ((smooth, slope), (slope, smooth))
        ]
    )
    angles = np.arange(_DIRECTIONS) * np.pi / _DIRECTIONS
    slopes = gradient.dense(np.c_[np.cos(angles), np.sin(angles)]).square()
    steepest = gradient.square().sum() + 1e-12
    # The eighth power of a cosine gives each edge to the one or two directions nearest to it.
    return (slopes / steepest).square().square() * steepest.sqrt()


def _apply_hues(ink: Node) -> Node:
    """The amount of each of twelve hues, and of black."""
    angles = 2 * np.pi * (np.arange(_COLOURS)[:, None] / _COLOURS - np.arange(3) / 3)
    ink = ink.reshape(ink.shape[1] ** 2, 3)
    leaning = ink.dense(-np.cos(angles))
    hues = (leaning - leaning.max() * 0.7).relu()
    return ink.graph.concatenate([hues, ink.min() * 0.3]) + 1e-5


def _apply_grid(x: Node, cells: int, *, blur: float) -> Node:
    """Average N×places×channels into cells×cells soft cells, flattened. `blur` is in cells."""
    _, places, channels = x.shape
    side = round(places**0.5)
    apart = (np.arange(side) + 0.5) * cells / side - (np.arange(cells)[:, None] + 0.5)
    shares = np.exp(-((apart / blur) ** 2) / 2)
    # Far shares would be subnormal numbers, which processors multiply very slowly.
    shares = (shares / shares.sum(axis=1, keepdims=True)).round(6)
    return x.transpose(0, 2, 1).dense(np.kron(shares, shares)).reshape(channels * cells**2)
