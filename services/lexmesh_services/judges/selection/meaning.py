"""How near in meaning each segment is to a claim, by the mesh's sentence encoder."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from lexmesh_core import limits
from lexmesh_core.contracts import NEURAL, Caller
from lexmesh_core.errors import UnavailableError
from lexmesh_core.languages import model_language
from lexmesh_protos.v1.neural_pb2 import ScoreRequest
from lexmesh_protos.v1.transformation_pb2 import Options
from lexmesh_services.judges.selection.index import SegmentIndex

MEANING = "meaning"  # Its name in `Options.without`, and under `degraded`.


class Meanings:
    """The embeddings of some claims and of their sources' segments, fetched in batches for them all."""

    def __init__(self, mesh: Caller, options: Options, claims: Iterable[tuple[SegmentIndex, str]]) -> None:
        self._wanted = wanted = dict.fromkeys(claims)
        self._language = language = model_language(options)
        indexes = dict.fromkeys(index for index, _ in wanted if language not in index.embeddings)
        segments = {index: [" ".join(each.text.split()) for each in index.segments] for index in indexes}
        texts = dict.fromkeys([*(claim for _, claim in wanted), *(text for each in segments.values() for text in each)])
        self._vectors: dict[str, NDArray[np.float16]] = {}
        self.degraded: list[str] = []
        try:
            for batch in limits.batches(texts, len, limits.TEXT_CHARACTERS, limits.TERMS_PER_CALL):
                request = ScoreRequest(language=language, model=options.model, texts=batch)
                vectors = (np.frombuffer(each.vector, "<f2") for each in mesh.call(NEURAL, request).embeddings)
                self._vectors.update(zip(batch, vectors, strict=True))
        except UnavailableError:
            if not options.allow_degraded:
                raise
            segments, self.degraded = {}, [MEANING]
        for index, each in segments.items():
            index.embeddings[language] = np.array([self._vectors[text] for text in each], np.float32)

    def similarities(self, index: SegmentIndex, claim: str) -> NDArray[np.float32]:
        """Return the cosine of `claim` with each segment, or zeros if that was not asked for or not to be had."""
        if (index, claim) not in self._wanted or self.degraded:
            return np.zeros(len(index.segments), np.float32)
        return np.asarray(np.vecdot(index.embeddings[self._language], self._vectors[claim].astype(np.float32)))
