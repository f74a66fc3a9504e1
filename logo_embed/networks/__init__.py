"""Functional-API builders: the blocks, the base and tri-linear networks, and the decoder."""

from logo_embed.networks.blocks import apply_identity_block, apply_projection_block
from logo_embed.networks.decoder import build_decoder
from logo_embed.networks.encoders import build_base, build_pixels, build_trilinear

__all__ = [
    "apply_identity_block",
    "apply_projection_block",
    "build_base",
    "build_decoder",
    "build_pixels",
    "build_trilinear",
]
