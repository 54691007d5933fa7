"""Which sentences of a passage speak of a claim, and of which of its words."""

import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.trials import Trial
from lexmesh_services.nlp.clauses import SUBJECTS
from lexmesh_services.nlp.document import Place

SURE = 0.95  # The weight of the same word, or of a link that is as good.
MIN_GAIN = 0.75  # In words that are surely the same, for a sentence to be shown as evidence.
MAX_RIVALS = 3

Sentence = range  # Its tokens. A record is one, however the parser has cut it.


class Coverage:
    """How well each sentence of a passage speaks of each word of a claim. It finds evidence and rivals."""

    def __init__(self, case: Case, trial: Trial, unread: Collection[Place]) -> None:
        self._case, self._excerpt, self._refuting = case, trial.passage.excerpt, set[Sentence]()
        self._weights: dict[Sentence, defaultdict[int, float]] = {}
        for found in case.analysis.fitness.coverage:
            sentence = self._sentence_at(case.text.sentence_starts[found.sentence])
            if self._excerpt.place_at(case.text.words[sentence.start].start) in unread:
                continue
            weights = self._weights.setdefault(sentence, defaultdict(float))
            weights.update((node, max(weights[node], new)) for node, new in zip(case.at, found.weights, strict=True))
            self._refuting.update([sentence] if found.may_refute else ())
        start = trial.passage.nearest
        is_read = start is not None and self._excerpt.place_at(start) not in unread
        best = case.text.tokens_between(start or 0, len(trial.text))[:1] if is_read else ()
        self.nearest = list(map(self._sentence_at, best))  # It may say the same in quite other words.
        tree = case.hypothesis
        self._specifics = {node for node in case.at if node in tree.quantity_at or tree.is_name(node)}
        # A heading or a label says what the claim is about, and is not itself what is claimed.
        start = trial.statement.lead_length
        self.own = {node for node, mapped in case.at.items() if mapped.word.start >= start} or set(case.at)

    def evidence(self, *, is_supported: bool) -> list[Sentence]:
        """Return the sentence that has most of the claim, and the fewest others that have the rest of its own words.

        A claim that failed gets no sentence for a quantity alone: a text may have that figure for something else.
        """
        nodes, quantities = self._case.at, self._case.hypothesis.quantity_at
        words = {node for node in nodes if is_supported or node not in quantities} or set(nodes)

        def merit(sentence: Sentence) -> tuple[float, ...]:
            covered = self._total(self.with_leads([sentence]), words)
            total = covered + (sentence in self.nearest) * len(words) / 3
            return total, covered, self.may_refute(sentence) != is_supported, self._total([sentence], nodes)

        chosen = sorted([*self._weights, *self.nearest], key=merit, reverse=True)[:1]
        if self._total(chosen, nodes) < MIN_GAIN:
            return self.nearest if is_supported else []
        wanted = [*(words & self.own), *(words & self.own & self._specifics)]  # A name or a figure is worth two words.
        while True:
            read = self.with_leads(chosen)
            totals = {sentence: self._total([*read, sentence], wanted) for sentence in self._weights}
            best = max(totals, key=totals.__getitem__)
            if totals[best] - self._total(read, wanted) < 2 * MIN_GAIN:
                return sorted(chosen, key=lambda sentence: sentence.start)
            chosen.append(best)

    def elsewhere(self, evidence: Iterable[Sentence]) -> set[int]:
        """Return the claim's names and figures that the passage has, and that the `evidence` does not.

        The subject is not among them, since a pronoun may stand for it there.
        """
        case, read, tree = self._case, self.with_leads(evidence), self._case.hypothesis
        subjects = (node for node in case.at if tree.words[node].relation in SUBJECTS)
        named = {token for subject in subjects for token in tree.subtree(subject) if tree.is_name(token)}
        outside = (node for node in case.supported if self._sentence_at(case.target_of[node]) not in read)
        return {node for node in outside if node in self._specifics - named and self._total(read, [node]) < SURE}

    def around(self, sentences: Sequence[Sentence]) -> set[Sentence]:
        """Return `sentences` with their leads and their neighbours, which may be what takes them back."""
        edges = (token for each in sentences for token in (each.start - 1, each.stop))
        near = (self._sentence_at(token) for token in edges if 0 <= token < len(self._case.text.words))
        return {*self.with_leads(sentences), *near}

    def rivals(self) -> list[Sentence]:
        """Return the few sentences that are about the claim, if there are several.

        To be about it is to have all its names, and half of its words. A quantity that is missing does not count.
        The records of one source are about different things, so only the likeliest of them is.
        """
        hypothesis = self._case.hypothesis
        words = [node for node in self._case.at if node not in hypothesis.quantity_at]

        def is_about_it(sentence: Sentence) -> bool:
            read = self.with_leads([sentence])
            has_names = all(self._total(read, [node]) == 1 for node in words if hypothesis.is_name(node))
            counted = [node for node in self._case.at if node in words or self._total([sentence], [node]) >= SURE]
            return has_names and 2 * self._total([sentence], counted) >= len(counted) > 0

        speakers: dict[object, Sentence] = {}
        for sentence in filter(is_about_it, self._weights if len(self._weights) > 1 else ()):
            start = self._case.text.words[sentence.start].start
            speakers.setdefault(
                self._excerpt.place_at(start).source if self._excerpt.table_at(start) else sentence, sentence
            )
        found = list(speakers.values())
        refuting = list(filter(self.may_refute, found))  # However often a claim is repeated, a denial is heard.
        return list(dict.fromkeys([*found[:1], *refuting, *found]))[:MAX_RIVALS] if len(found) > 1 else []

    def may_refute(self, sentence: Sentence) -> bool:
        """Tell whether `sentence` has an antonym, a negation or a quantity that the claim does not."""
        return sentence in self._refuting

    def before(self, sentence: Sentence) -> Sentence | None:
        """Return the sentence before `sentence` in its paragraph, if there is one."""
        text = self._case.text
        is_first = text.blocks[text.block_of[text.sentence_of(sentence.start)]].tokens.start == sentence.start
        return None if is_first else self._sentence_at(sentence.start - 1)

    def with_leads(self, sentences: Iterable[Sentence]) -> set[Sentence]:
        """Return `sentences`, each with the lead-ins of its list and the last run of headings above it."""
        text, found = self._case.text, set(sentences)
        for number in [text.block_of[text.sentence_of(sentence.start)] for sentence in found]:
            headings = [above for above in range(number) if text.blocks[above].kind == pb.BLOCK_HEADING]
            leads = [above for distance, above in enumerate(reversed(headings)) if above == headings[-1] - distance]
            while text.blocks[number].kind == pb.BLOCK_ITEM and (number := text.blocks[number].lead) >= 0:
                leads.append(number)
            found.update(self._sentence_at(tokens[-1]) for lead in leads if (tokens := text.blocks[lead].tokens))
        return found

    def _sentence_at(self, token: int) -> Sentence:
        sentences = self._case.text.passages
        return sentences[bisect.bisect_right(sentences, token, key=lambda sentence: sentence.start) - 1]

    def _total(self, sentences: Collection[Sentence], nodes: Iterable[int]) -> float:
        rows = [self._weights[sentence] for sentence in sentences if sentence in self._weights]
        return round(sum(max((row[node] for row in rows), default=0) for node in nodes), 3)
