"""People who use the pages, without a browser."""

import base64
import io
import json
import secrets
import urllib.error
import urllib.request

from PIL import Image, ImageDraw

from logo_embed.simulated import LOGOS, render

BRANDS = "avrulo", "bozuk", "cuvrik"
QUESTIONS = """
[[question]]
column = "Age"
text = "How old are you?"
range = [16, 110]
[[question]]
column = "use"
text = "Do you use {brand}?"
choices = ["No", "Yes"]
"""


def write_logos(root, settings=None):
    (root / "references").mkdir(parents=True)
    for brand in BRANDS:
        render(LOGOS[brand].parts).save(root / f"references/{brand}.png")
    if settings is not None:
        (root / "study.toml").write_text(settings, "utf-8")
    return root


def fetch(url, body=None, headers=(), context=None):
    """The status, and the content."""
    content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    request = urllib.request.Request(
        url, content, {"Content-Type": "application/json", **dict(headers)}
    )
    direct = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
    try:
        response = urllib.request.build_opener(*direct).open(request, timeout=30)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read()


def encode(picture, kind="PNG", **options):
    stream = io.BytesIO()
    picture.save(stream, kind, **options)
    return base64.b64encode(stream.getvalue()).decode()


def doodle():
    picture = Image.new("RGB", (96, 96), "white")
    ImageDraw.Draw(picture).line(
        [10, 10, *(10 + secrets.randbelow(76) for _ in range(8))], "red", 3
    )
    return encode(picture)


class Visitor:
    def __init__(self, link, identifier="", context=None):
        self.link, self.token, self.context = link, "", context
        self.token = self.ask("begin", identifier=identifier, nonce=secrets.token_hex())["token"]
        self.name = self.token.partition(".")[0]

    def ask(self, path, status=200, **body):
        found, content = fetch(
            self.link + path, body or None, {"X-Token": self.token}, self.context
        )
        assert found == status, content
        return json.loads(content)

    def draw(self, **changes):
        """Answer whatever is next with a doodle. Gives what was sent."""
        step = self.ask("step")
        sent = {"task": step["task"], "brand": step["brand"], "seconds": 12.4, "picture": doodle()}
        self.ask("attempt", **sent | changes)
        return sent | changes

    def finish(self):
        while self.ask("step")["task"] != "done":
            self.draw()
        return self

    def rate(self, rating="4", scale="1 to 7", **more):
        code = self.ask("step")["hand"][0]
        return self.ask("verdict", drawing=code, rating=rating, scale=scale, **more)
