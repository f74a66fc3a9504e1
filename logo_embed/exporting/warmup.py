"""The requests that TF Serving replays before a version goes live, so that no client waits."""

import io
from pathlib import Path

import numpy as np
import tensorflow as tf
from PIL import Image

from logo_embed.runs.numbering import EXTRAS


def write_warmup(folder: Path) -> None:
    """Write a PredictionLog for each signature. They hold a made-up picture, and no drawing."""
    pixels = np.full((64, 64, 3), 255, "uint8")
    pixels[16:48, 24:40] = (200, 30, 30)
    encoded = [_encode(pixels, kind) for kind in ("PNG", "JPEG")]
    with tf.io.TFRecordWriter(str(folder / EXTRAS / "tf_serving_warmup_requests")) as records:
        records.write(_log("serving_default", "image_bytes", tf.make_tensor_proto(encoded)))
        records.write(_log("pixels", "pixels", tf.make_tensor_proto(pixels[None])))


def _encode(pixels: np.ndarray, kind: str) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind)
    return file.getvalue()


def _log(signature: str, name: str, tensor: tf.compat.v1.TensorProto) -> bytes:
    """Written by field number, as tensorflow-serving-api would be a dependency for six fields."""
    model_spec = _field(3, signature.encode())
    entry = _field(1, name.encode()) + _field(2, tensor.SerializeToString())
    request = _field(1, model_spec) + _field(2, entry)
    return _field(6, _field(1, request))  # PredictionLog.predict_log.request


def _field(number: int, content: bytes) -> bytes:
    """A protocol buffer's field: its number, its length in sevens of bits, and its content."""
    head, length = [number << 3 | 2], len(content)
    while length > 127:
        head.append(length & 127 | 128)
        length >>= 7
    return bytes([*head, length]) + content
