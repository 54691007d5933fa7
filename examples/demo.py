"""Start a mesh of four processes on loopback, show what was discovered, judge a few pairs, and stop it."""

import secrets
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

NODES = [
    ["entailment", "fitness"],  # First, to show that the order of starting does not matter.
    ["text-transformation", "hypothesis-transformation"],
    ["parser", "lemmatizer"],
    ["synonyms", "antonyms", "paraphrases", "acronyms", "background"],
]
PAIRS = [
    ("The EU opened a factory in Timisoara on 4 March 1998.", "The European Union opened a plant in Romania in 1998."),
    ("Norvik sold the mill to Calder for $2.5 million.", "Calder bought the mill from Norvik."),
    ("The museum opens on Mondays. The library never opens on Mondays.", "The library opens on Mondays."),
    ("More than 70 percent of voters took part.", "At least 80 percent of voters took part."),
]
LEXMESH = [sys.executable, "-m", "lexmesh"]


def show(*arguments: str) -> None:
    print(f"\n$ lexmesh {shlex.join(arguments)}", flush=True)


def run(*arguments: str) -> None:
    show(*arguments)
    if status := subprocess.call([*LEXMESH, *arguments]):
        sys.exit(status)


@contextmanager
def server(*arguments: str) -> Iterator[None]:
    show("serve", *arguments)
    command = [*LEXMESH, "serve", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            for line in process.stderr or ():
                print(line, end="", flush=True)
                if line.startswith("Serving"):
                    break
            else:
                sys.exit(1)
            yield
        finally:
            process.terminate()
            process.communicate()


def main() -> None:
    mesh = ["--mesh", f"demo-{secrets.token_hex(2)}"]
    run("resources", "build")
    with ExitStack() as servers:
        for services in NODES:
            servers.enter_context(server(*services, "--judge", "rules", *mesh))
        run("services", *mesh)
        for text, hypothesis in PAIRS:
            run("entail", text, hypothesis, "--judge", "rules", *mesh)
    command = shlex.join([str(Path(sys.executable).with_name("lexmesh")), "entail", *PAIRS[0]])
    print(f"\nThe mesh has stopped. For the default judge, which downloads a neural model once, run:\n\n  {command}")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
