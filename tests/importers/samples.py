"""Drawings, and the exports, forms and contact sheets that they arrive in."""

import base64
import io
import json

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from logo_embed.pictures.decoding import read_picture
from logo_embed.pictures.framing import Framing, frame

WHITE = Image.new("RGB", (128, 128), "white")


def scribble(seed):
    picture, rng = WHITE.copy(), np.random.default_rng(seed)
    pen = ImageDraw.Draw(picture)
    pen.line(rng.integers(14, 114, 14).tolist(), fill="black", width=3, joint="curve")
    pen.ellipse(sorted(rng.integers(14, 114, 4).tolist()), outline="firebrick", width=3)
    return picture


def png(picture):
    stream = io.BytesIO()
    picture.save(stream, "PNG")
    return stream.getvalue()


def data_url(picture):
    return "data:image/png;base64," + base64.b64encode(png(picture)).decode()


def trial(who, brand, picture, **fields):
    return {"subject": who, "target": brand, "png": data_url(picture), **fields}


def write_export(path, trials):
    path.write_text(json.dumps(trials))
    return path


def snapshot(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


def resemblance(path, picture):
    """The correlation between a file and a picture, as a model sees them."""
    pair = (read_picture(path), np.atleast_3d(picture))
    seen = [frame(each[None], Framing(colour=False)).ravel() for each in pair]
    return np.corrcoef(seen)[0, 1]


def make_form(drawing, *, scale=0.5, skew=1.5, line=6, box="plain", touch=False, dust=0):
    """A page with a title, a box and a note in its margin. It is 1,800 pixels wide at scale 1."""

    def at(*numbers):
        return [round(number * scale) for number in numbers]

    page = Image.new("RGB", at(1800, 1400), "white")
    if drawing:
        pencil = drawing.convert("RGB").resize(at(800, 800), Image.LANCZOS)
        page.paste(pencil.point(lambda shade: 100 + shade * 155 // 255), at(300, 300))
    pen, width = ImageDraw.Draw(page), max(1, round(line * scale))
    if box:
        radius = 50 * scale * (box == "round")
        pen.rounded_rectangle(at(150, 150, 1250, 1250), radius, outline="black", width=width)
    if box == "double":
        pen.rectangle(at(170, 170, 1230, 1230), outline="black", width=width)
    for start in range(170, 1230, 40) if box == "dashed" else ():
        pen.rectangle(at(start, 140, start + 10, 170), fill="white")
        pen.rectangle(at(140, start, 170, start + 10), fill="white")
    if touch:
        pen.line(at(60, 640, 200, 700, 420, 660), fill="grey", width=round(8 * scale))
    for x, y in np.random.default_rng(1).integers(250, 1150, (dust, 2)):
        pen.ellipse(at(x, y, x + 4, y + 4), fill="grey")
    pen.text(at(150, 30), "Draw the logo from memory", fill="black", font_size=70 * scale)
    pen.line(at(150, 1330, 1250, 1330), fill="black", width=width)
    pen.text(at(1290, 400), "not sure\nabout this", fill="grey", font_size=80 * scale)
    page = page.rotate(skew, Image.BICUBIC, fillcolor="white")
    page = ImageChops.multiply(page, Image.new("RGB", page.size, (240, 235, 222)))
    grain = np.random.default_rng(0).integers(-5, 6, (page.height, page.width, 1), "int16")
    return Image.fromarray((np.asarray(page) + grain).clip(0, 255).astype("uint8"))


def make_sheet(
    drawings, columns, *, gutter=0, margin=0, backdrop="white", frames=0, lines=0, top=0
):
    """`frames` go around each drawing, and `lines` across the sheet."""
    rows, pitch = -(-len(drawings) // columns), 128 + gutter
    width, height = (count * pitch - gutter + 2 * margin for count in (columns, rows))
    sheet = Image.new("RGB", (width, height + top), backdrop)
    pen = ImageDraw.Draw(sheet)
    for place, drawing in enumerate(drawings):
        x, y = margin + place % columns * pitch, top + margin + place // columns * pitch
        sheet.paste(drawing, (x, y))
        if frames:
            pen.rectangle((x, y, x + 127, y + 127), outline="grey", width=frames)
    for step in range(max(rows, columns) + 1) if lines else ():
        place = margin - gutter // 2 + step * pitch
        pen.line((place, top, place, top + height), fill="black", width=lines)
        pen.line((0, top + place, width, top + place), fill="black", width=lines)
    if top:
        pen.text((20, 10), "Drawn from memory", fill="black", font_size=top * 0.6)
    return sheet
