"""A drawing on the grounds that people use. None of this code makes the networks' examples."""

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

WIDTH, HEIGHT = 840, 1120


def on_sheet(drawing, paper=(240, 238, 232), size=(WIDTH, HEIGHT)):
    sheet = Image.new("RGB", size, "white")
    sheet.paste(drawing.convert("RGB").resize((520, 520), Image.Resampling.LANCZOS), (170, 250))
    return ImageChops.multiply(sheet, Image.new("RGB", size, paper))


def shoot(picture, light=0.9):
    """As a camera sees it, a little darker towards the bottom."""
    rows = np.linspace(1, 0.88, picture.height)[:, None, None]
    seen = np.asarray(picture.filter(ImageFilter.GaussianBlur(0.8))) * rows * light
    noise = np.random.default_rng(0).normal(0, 2.5, (*seen.shape[:2], 1))
    return Image.fromarray((seen + noise).clip(0, 255).astype("uint8"))


def overprint(sheet, boxes, colour, shape="rectangle"):
    layer = Image.new("RGB", sheet.size, "white")
    for box in boxes:
        getattr(ImageDraw.Draw(layer), shape)(box, colour)
    return ImageChops.multiply(sheet, layer)


def lines(step):
    return [(0, y, WIDTH, y + 1) for y in range(step, HEIGHT, step)]


def squares(step):
    return lines(step) + [(x, 0, x + 1, HEIGHT) for x in range(step, WIDTH, step)]


def dots(step):
    return [(x, y, x + 2, y + 2) for x in range(30, WIDTH, step) for y in range(30, HEIGHT, step)]


HOLES = [(34, y, 58, y + 24) for y in (130, 410, 690, 970)]


def on_desk(sheet, degrees=11, colour=(96, 66, 44)):
    desk = Image.new("RGB", (1300, 1500), colour)
    for y in range(0, 1500, 170):
        ImageDraw.Draw(desk).line((0, y, 1300, y + 25), tuple(c * 2 // 3 for c in colour), 5)
    turned = sheet.convert("RGBA").rotate(degrees, Image.Resampling.BICUBIC, expand=True)
    desk.paste(turned, ((1300 - turned.width) // 2, (1500 - turned.height) // 2), turned)
    return desk


def bound(sheet):
    pen = ImageDraw.Draw(sheet)
    for x in range(12, WIDTH, 34):
        pen.ellipse((x, 34, x + 15, 49), (45, 40, 38))
        pen.line((x + 4, 0, x + 8, 42), (90, 90, 95), 5)
    return sheet


def held(sheet):
    ImageDraw.Draw(sheet).ellipse((700, 850, 1000, 965), (205, 150, 120))
    return sheet


def shadow(softness=5):
    shade = Image.new("L", (WIDTH, HEIGHT), 240)
    ImageDraw.Draw(shade).polygon([(0, 430), (470, 560), (380, 900), (0, 1010)], 145)
    return np.asarray(shade.filter(ImageFilter.GaussianBlur(softness)))[..., None] / 255


def in_dark_mode(drawing, ground, size=(1100, 820)):
    ink = ImageOps.invert(on_sheet(drawing, "white", size).convert("L"))
    return Image.composite(Image.new("RGB", size, "#eee"), Image.new("RGB", size, ground), ink)


def signed(sheet):
    ImageDraw.Draw(sheet).text((WIDTH - 60, HEIGHT - 50), "17", "black", font_size=26)
    return sheet


PAPERS = {
    "ruled": lambda d: shoot(overprint(on_sheet(d), lines(31), (150, 175, 215))),
    "squared": lambda d: shoot(overprint(on_sheet(d), squares(20), (170, 170, 175))),
    "dotted": lambda d: shoot(overprint(on_sheet(d), dots(21), (130, 130, 130))),
    "yellow": lambda d: shoot(on_sheet(d, (250, 232, 110))),
    "askew": lambda d: shoot(on_desk(on_sheet(d))),
    "ruled-askew": lambda d: shoot(
        on_desk(overprint(on_sheet(d), lines(31), (160, 180, 215)), -7, (120, 125, 130))
    ),
    "ruled-slanting": lambda d: shoot(
        overprint(on_sheet(d), lines(31), (160, 180, 215)).rotate(8, Image.Resampling.BICUBIC)
    ).crop((90, 90, WIDTH - 90, HEIGHT - 90)),
    "binding": lambda d: shoot(bound(on_sheet(d))),
    "holes": lambda d: shoot(overprint(on_sheet(d), HOLES, (70, 55, 45), "ellipse")),
    "scanned-holes": lambda d: overprint(on_sheet(d, "white"), HOLES, "black", "ellipse"),
    "thumb": lambda d: shoot(held(on_sheet(d))),
    "shadow": lambda d: shoot(on_sheet(d), shadow()),
    "soft-shadow": lambda d: shoot(on_sheet(d), shadow(50)),
    "dim": lambda d: shoot(on_sheet(d), np.array([0.36, 0.3, 0.2])),
    "squared-screen": lambda d: overprint(on_sheet(d, "white"), squares(28), (205, 215, 225)),
    "legal-pad": lambda d: overprint(on_sheet(d, (252, 245, 170)), lines(36), (170, 190, 220)),
    "millimetres": lambda d: shoot(
        overprint(overprint(on_sheet(d), squares(5), (250, 225, 205)), squares(50), (250, 190, 150))
    ),
    "numbered": lambda d: signed(on_sheet(d, "white")),
}
CANVASES = {
    "black": lambda d: in_dark_mode(d, "black"),
    "dark-blue": lambda d: in_dark_mode(d, "#1e1e2e"),
    "grey": lambda d: in_dark_mode(d, "#777"),
    "dotted-dark": lambda d: ImageOps.invert(overprint(on_sheet(d), dots(24), (190, 190, 190))),
    "blackboard": lambda d: shoot(in_dark_mode(d, (44, 62, 54))),
}
