"""How often a word gets the wrong one of a lab's sense and its everyday one, on the sentences of `senses.toml`.

python benchmarks/senses.py
"""

import tomllib
from pathlib import Path

from lexmesh_dbs.packs import load_pack
from lexmesh_protos.v1.lookup_pb2 import READING_OTHER, READING_SURE, Usage
from lexmesh_services.basic.disambiguation import disambiguate

# They say nothing of the sense, so the lab's should stand.
NEUTRAL = [
    *("We talked about the _", "The article mentions a _", "Ann asked about the _ on Tuesday"),
    *("There was no _", "Bob noticed the _ at once", "The _ came as a surprise"),
]


def main() -> None:
    words = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    for sense in ("everyday", "lab", "neutral"):
        usages = [
            Usage(
                term=word,
                sentence=sentence.replace("_", word),
                synonyms=[case["synonym"]] if "synonym" in case else [],
                hypernym=case.get("hypernym"),
            )
            for word, case in words.items()
            for sentence in case.get(sense, NEUTRAL)
        ]
        readings = disambiguate(load_pack("en"), usages)
        dropped, sure = readings.count(READING_OTHER), readings.count(READING_SURE)
        print(f"{sense}: of {len(usages)}, {dropped} lose the lab's sense and {sure} surely have it")
        for usage, reading in zip(usages, readings, strict=True):
            if sense != "neutral" and (reading == READING_OTHER) != (sense == "everyday"):
                print(f"  {usage.sentence}")


if __name__ == "__main__":
    main()
