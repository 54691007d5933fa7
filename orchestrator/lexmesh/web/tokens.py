"""The token that HTTP callers must show, and the page that signs its owner in."""

import html
import os
import re
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from lexmesh_core.errors import InputError
from lexmesh_core.paths import home_dir, make_once
from lexmesh_services.mesh.security.membership import write_private

MIN_TOKEN_CHARACTERS = 20  # Nothing slows guessing down, so the token's length must.


def default_token_file() -> Path:
    """Return the file of this account's own token, which is made on first need."""
    return make_once(home_dir() / "http-token", lambda new: write_private(new, f"{secrets.token_hex(24)}\n".encode()))


def read_token(path: Path) -> str:
    """Return the token in `path`. Raise if it is weak, or if every account can read it."""
    token = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    if len(token) < MIN_TOKEN_CHARACTERS or not re.fullmatch(r"[!-~]+", token):
        raise InputError(
            f"{path} must hold one token of at least {MIN_TOKEN_CHARACTERS} ASCII characters and no spaces. "
            "Make one with `(umask 077; openssl rand -hex 24 > FILE)`."
        )
    if os.name == "posix" and path.stat().st_mode & stat.S_IROTH:
        raise InputError(f"Every account can read the token in {path}. Run `chmod 600` on it.")
    return token


def sign_in_url(url: str, token: str) -> str:
    """Return `url` with the token as its password, which a browser then keeps for that one port."""
    return url.replace("://", f"://me:{quote(token, safe='')}@", 1) + "/"


@contextmanager
def sign_in_page(url: str, token: str) -> Iterator[Path]:
    """Yield a private file that leads a browser to the console, signed in. Its path is safe to log."""
    path, target = home_dir() / f"console-{url.rpartition(':')[2]}.html", html.escape(sign_in_url(url, token))
    page = (
        f'<!doctype html><meta http-equiv="refresh" content="0; url={target}"><a href="{target}">Open the console</a>'
    )
    write_private(path, page.encode())
    try:
        yield path.resolve()
    finally:
        path.unlink(missing_ok=True)  # Another account may take the port.
