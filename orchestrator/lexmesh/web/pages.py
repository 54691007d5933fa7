"""Rendering templates. Every value is escaped, and none is ever marked safe but this package's own static files."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from lexmesh.check.wording import headline
from lexmesh.io.explanation import links, statement
from lexmesh.io.language_notes import language_note
from lexmesh.resources import phrasing
from lexmesh_core.languages import language_name

STATIC = Path(__file__).parent / "static"


def _figure(value: float, form: str = ".2f") -> str:
    return format(value, form).replace("-", "−")


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {"figure": _figure, "language_name": language_name, "links": links, "statement": statement}
_templates.filters["headline"] = headline
_templates.globals |= {"phrasing": phrasing, "language_note": language_note}


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)


def render_standalone(template: str, **values: Any) -> str:
    """Render a page that holds its own style and script, under a policy that allows those two and nothing else."""
    style, script = "".join(map(_static, ("base.css", "verdicts.css", "claims.css"))), _static("page.js")
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; base-uri 'none'"
    return render(template, style=Markup(style), script=Markup(script), policy=policy, **values)


def _static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
