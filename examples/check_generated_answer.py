"""Check a generated answer against the passages that were retrieved for it, claim by claim.

python examples/check_generated_answer.py [JUDGE]
"""

import asyncio
import sys

from lexmesh import AsyncClient

PASSAGES = [
    "The Danube rises in the Black Forest. The Danube flows through ten countries.",
    "The Danube Delta lies in Romania. Pelicans nest in the delta.",
]
ANSWER = (
    "The Danube rises in the Black Forest. The Danube flows through twelve countries. "
    "Napoleon bought a violin. Hope that helps!"
)


async def main(judge: str | None = None) -> None:
    async with AsyncClient(judge=judge) as client:
        result = await client.check(ANSWER, PASSAGES)
    for claim in result.claims:
        passages = "".join(f" [{source}]" for source in dict.fromkeys(span.source for span in claim.evidence))
        print(f"{claim.status}{passages}: {claim.text}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
