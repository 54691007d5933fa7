"""The examples in the README and the guides. Each page is run as one shell session, in a copy of `examples/`.

A block that cannot run here has `<!-- not run: why -->` before it. Its `lexmesh` commands must still parse.
"""

import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest
import typer

from lexmesh.cli import app
from support import DATA, EXAMPLES, ROOT, mesh_name

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These give the commands behind measurements, which take minutes and need data that users download.
MEASUREMENTS = {"dirt.md", "judges.md", "models.md", "results.md"}
RESULTS = ("verdicts.*", "checked.*", "marks.*", "run.*")  # What a reader of the guides may have left in `examples/`.
BLOCK = re.compile(r"^(?P<skip><!-- not run: .+ -->\n)?```(?P<kind>\w*)\n(?P<code>(?s:.*?))^```", re.MULTILINE)
# A server stays in the background, as if in a terminal of its own. Each page has its own mesh in place of "local".
PRELUDE = """
set -euo pipefail
lexmesh() {
    case $1 in
    serve)
        local log=$(mktemp -p "$OUTPUTS")
        command lexmesh "$@" --mesh "$MESH" >"$log" 2>&1 &
        until grep -q ^Serving "$log"; do kill -0 $! || { cat "$log" >&2; return 1; }; sleep 0.2; done ;;
    services) command lexmesh "$@" --mesh "$MESH" ;;
    *) command lexmesh "$@" ;;
    esac
}
"""


class Step(NamedTuple):
    code: str
    shown: str = ""  # The output that the page shows.
    is_run: bool = True


def steps_of(page):
    for block in BLOCK.finditer(page.read_text()):
        is_run = not block["skip"] and page.name not in MEASUREMENTS
        if block["kind"] == "console":
            for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block["code"]):
                yield Step(command, shown, is_run)
        elif block["kind"] == "python":
            yield Step(f"python -c {shlex.quote(block['code'])}", is_run=is_run)
        elif block["kind"] == "sh" or re.search(r"(?m)^lexmesh ", block["code"]):
            yield Step(block["code"], is_run=is_run)


def loosely(line):
    """Spacing, rules and scores may differ: the test has a smaller model, and no terminal."""
    return re.sub(r"\d\.\d\d", "0", " ".join(line.replace("─", "").split()))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(step.is_run for step in steps_of(page))], ids=lambda page: page.name
)
def test_the_examples_run_and_print_what_is_shown(page, home, tmp_path):
    steps, mesh = [step for step in steps_of(page) if step.is_run], mesh_name()
    shutil.copytree(EXAMPLES, tmp_path / "examples", ignore=shutil.ignore_patterns(*RESULTS))
    (outputs := tmp_path / "outputs").mkdir()
    home.mkdir()
    (home / "config.toml").write_text('model = "xsmall"')
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    script = "".join(f'{{\n{step.code}\n}} >"$OUTPUTS/{number}"\n' for number, step in enumerate(steps))
    script = script.replace("8080", str(port)).replace("--mesh local", f"--mesh {mesh}")
    script = re.sub(r"rte\d-(dev|test)", shlex.quote(str(DATA / "probes-en.jsonl")), script)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {"PATH": path, "OUTPUTS": str(outputs), "MESH": mesh, "NO_PROXY": "127.0.0.1"}
    with (tmp_path / "stderr").open("w") as stderr:
        shell = subprocess.Popen(
            ["bash", "-c", PRELUDE + script],
            cwd=tmp_path,
            env=variables,
            stdin=subprocess.DEVNULL,
            stderr=stderr,
            start_new_session=True,
        )
    try:
        assert shell.wait(900) == 0, (tmp_path / "stderr").read_text()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
    for number, step in enumerate(steps):
        printed = (outputs / str(number)).read_text()
        lines = map(loosely, printed.splitlines())
        for shown in filter(None, map(loosely, step.shown.splitlines())):
            pattern = ".*".join(map(re.escape, shown.split("…")))
            assert any(re.fullmatch(pattern, line) for line in lines), f"{step.code} lacks {shown!r}:\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_that_is_shown_has_only_real_options(page):
    for step in steps_of(page):
        for line in re.findall(r"(?m)^lexmesh (.*)", step.code.replace("\\\n", " ")):
            command, arguments = typer.main.get_command(app), shlex.split(line, comments=True)
            while arguments and hasattr(command, "commands") and not arguments[0].startswith("-"):
                command = command.commands[arguments.pop(0)]
            known = {"--help", *(name for option in command.params for name in (*option.opts, *option.secondary_opts))}
            assert {word.partition("=")[0] for word in arguments if re.match(r"--?[a-z]", word)} <= known, line


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub("`[^`\n]*`", "", page.read_text())
    ):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], file
