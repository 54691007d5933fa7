"""Check a generated answer against the passages that were retrieved for it, sentence by sentence.

python examples/check_generated_answer.py [JUDGE]
"""

import asyncio
import sys

from lexmesh import AsyncClient, Label

PASSAGES = [
    "The Danube rises in the Black Forest. The Danube flows through ten countries.",
    "The Danube Delta lies in Romania. Pelicans nest in the delta.",
]
GENERATED = [
    "The Danube rises in the Black Forest.",
    "The Danube flows through twelve countries.",
    "Napoleon mapped the delta.",
]


async def check(client: AsyncClient, claim: str) -> str:
    verdicts = await asyncio.gather(*(client.entail(passage, claim) for passage in PASSAGES))
    for label, word in ((Label.ENTAILMENT, "supported"), (Label.CONTRADICTION, "contradicted")):
        for number, verdict in enumerate(verdicts, 1):
            if verdict.label == label:
                return f"{word} by passage {number}: {claim}"
    return f"unsupported: {claim}"


async def main(judge: str | None = None) -> None:
    async with AsyncClient(judge=judge) as client:
        for line in await asyncio.gather(*(check(client, claim) for claim in GENERATED)):
            print(line)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
