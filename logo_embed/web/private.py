"""A study's private/ folder: the links' keys, and the key from pseudonyms to identifiers."""

import hmac
import secrets
from collections.abc import Iterable
from pathlib import Path

from logo_embed.files import replacing, writing_to
from logo_embed.study.database import Database
from logo_embed.study.folders import find_entry
from logo_embed.study.names import name_key
from logo_embed.study.received import Role

# No vowels, so that no code is a word, a number or a date, which a spreadsheet would rewrite.
_LETTERS = "bcdfghjkmnpqrstvwxz23456789"
_KEY_LENGTH = 27  # 128 bits.
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS people (
        name TEXT PRIMARY KEY, role TEXT, known_by TEXT, identifier TEXT, UNIQUE (role, known_by));
"""


class Vault(Database):
    """No result is ever made from what is in here."""

    def __init__(self, root: Path) -> None:
        self.folder = find_entry(root, "private") or root / "private"
        with writing_to(self.folder):
            self.folder.mkdir(mode=0o700, exist_ok=True)
            if not (ignore := self.folder / ".gitignore").exists():
                ignore.write_text("*\n")
        super().__init__(self.folder / "people.sqlite", _SCHEMA)

    def find_key(self, name: str) -> str:
        """A secret that lasts until its file is deleted."""
        path = self.folder / f"{name}.key"
        key = path.read_text("ascii", "replace").strip() if path.exists() else ""
        if len(key) != _KEY_LENGTH or not set(key) <= set(_LETTERS):
            with replacing(path) as draft:
                draft.write_text(key := _make_code(_KEY_LENGTH))
        return key

    def name(self, role: Role, identifier: str, nonce: str) -> str:
        """The pseudonym of whoever has this identifier or, without one, made this request."""
        known_by = f"identifier {name_key(identifier)}" if identifier else f"nonce {nonce}"
        with self.writing() as store:
            row = role[0] + _make_code(9), role, known_by, identifier
            store.execute("INSERT OR IGNORE INTO people VALUES (?, ?, ?, ?)", row)
            query = "SELECT name FROM people WHERE role = ? AND known_by = ?"
            return store.execute(query, (role, known_by)).fetchone()[0]

    def list_identifiers(self) -> dict[str, str]:
        """By pseudonym, for those who have one."""
        with self.reading() as store:
            return dict(store.execute("SELECT name, identifier FROM people WHERE identifier != ''"))

    def find_identifier(self, name: str) -> str:
        with self.reading() as store:
            found = store.execute("SELECT identifier FROM people WHERE name = ?", [name]).fetchone()
        return found[0] if found else ""

    def forget(self, names: Iterable[str]) -> None:
        with self.writing() as store:
            store.executemany("DELETE FROM people WHERE name = ?", ([name] for name in names))

    def export(self) -> None:
        """Keep identifiers.csv up to date, for people to read. It is never read back."""
        from logo_embed.report.formatting import format_csv  # Late: SciPy would slow the start.

        known = self.list_identifiers().items()
        rows = ({"pseudonym": name, "identifier": identifier} for name, identifier in known)
        path, text = self.folder / "identifiers.csv", format_csv(rows, simulated=False).encode()
        if text != (path.read_bytes() if path.exists() else b""):
            with replacing(path) as draft:
                draft.write_bytes(text)


def sign(secret: str, text: str) -> str:
    """128 bits that only the holder of the secret can work out from the text."""
    return hmac.digest(secret.encode(), text.encode(errors="replace"), "sha256")[:16].hex()


def _make_code(length: int) -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(length))
