"""A client that judges without pause, and writes a line of JSON for each call. Its argument is its settings."""

import itertools
import json
import sys
import time

from lexmesh import Client, LexmeshError

PAIRS = [
    ("The EU banned it.", "The European Union banned it."),
    ("Mira owns a beagle.", "Mira owns a dog."),
    ("The library never opens.", "The library opens."),
]

if __name__ == "__main__":
    with Client(**json.loads(sys.argv[1])) as client:
        for number, pair in itertools.cycle(enumerate(PAIRS)):
            started = time.monotonic()
            try:
                outcome = {"verdict": client.entail(*pair).to_json()}
            except LexmeshError as error:
                outcome = {"error": str(error)}
            print(json.dumps({"pair": number, "seconds": time.monotonic() - started, **outcome}), flush=True)
            time.sleep(0.02)
