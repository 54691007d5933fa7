"""Asking the model which readings a claim states, and making a proof of them."""

from collections.abc import Iterator, Mapping, Sequence

from lexmesh_protos.v1.entailment_pb2 import CONTRADICTION, ENTAILMENT, UNKNOWN
from lexmesh_services.judges.case import Case
from lexmesh_services.judges.hybrid.opinions import Opinion, Opinions, Question
from lexmesh_services.judges.hybrid.proofs import Proof
from lexmesh_services.judges.hybrid.records.flags import named_flags
from lexmesh_services.judges.hybrid.records.readings import NO_FIGURE
from lexmesh_services.judges.hybrid.records.sheets import Sheets
from lexmesh_services.judges.hybrid.records.survey import Found, Survey
from lexmesh_services.judges.trials import Trial
from lexmesh_services.nlp.document.segments import FALSE, NULL, TRUE
from lexmesh_services.nlp.tree import only

RECORDS = "records"  # The name of its findings.
READINGS = "readings"  # In `Options.without`, it leaves out the proofs alone, and not the choice of records.
MAX_ROW_SEGMENTS = 6  # Told beside true readings.

TELLING = ("value", "negative", "count", "count_where")  # If they hold, the claim need not state them.

Step = tuple[Proof, float]  # A proof, and the model's probability for the weakest step that is left to it.


class RecordsInquiry:
    """What the tables in its passage say of one claim, in two rounds of questions."""

    def __init__(self, case: Case, trial: Trial, claim: str, sheets: Sheets, templates: Mapping[str, str]) -> None:
        """`claim` is worded as the model is to read it."""
        self.survey, self._excerpt = Survey(case, trial, sheets, templates), trial.passage.excerpt
        # No record bears out "Highlights:", so it would only make the model doubt each step.
        lead = trial.statement.text[: trial.statement.lead_length]
        self._claim = claim if self.survey.needs_lead else claim.replace(lead, "", 1).lstrip(": ")
        self._flags = named_flags(case, self._excerpt, self.survey.named, templates)

    def which(self) -> list[Question]:
        """Return the questions that tell which readings the claim states."""
        return [self._states(each) for rivals in self.survey.readings.values() for each in rivals]

    def confirmations(self, opinions: Opinions, reading: Opinion) -> list[Question]:
        """Return the questions that tell whether those are all that it states. `reading` is that of the passage."""
        flags = self._flags if reading.label == ENTAILMENT else []
        questions = [(self._claim, sentence) for flag in flags for sentence in flag.sentences.values()]
        return questions + [self._gives(each) for each in self._candidates(opinions) if each]

    def proofs(self, opinions: Opinions, reading: Opinion) -> Iterator[Step]:
        """Yield the proofs that hold.

        One over readings must agree with the model, or be surer than it, or rest on what it cannot know: an amount that
        is worked out, or records that it has not read.
        """
        is_accepted = reading.label == ENTAILMENT
        if is_accepted:
            yield from self._of_flags(opinions)
        sure = _support(reading) if is_accepted else 1 - _support(reading)
        for proof, certainty in self._of_readings(opinions):
            is_worked_out = proof.label == ENTAILMENT and self.survey.derived and not self.survey.unfounded()
            knows_more = is_worked_out or self.survey.is_beyond_passage(proof.cells)
            if knows_more or certainty > sure or (proof.label == ENTAILMENT) == is_accepted:
                yield proof, certainty
        for tokens, wording, _ in self.survey.unfounded() if is_accepted else ():
            reason = f"“{wording}” is not in the records, and no sum, difference, average or share of them gives it."
            yield Proof(RECORDS, UNKNOWN, reason, {}, doubtful=[tokens]), sure

    def _of_flags(self, opinions: Opinions) -> Iterator[Step]:
        """Refute a claim that states one value of a flag, if the flag has the other or is not known."""
        for name, value, sentences, cell, tokens in self._flags:
            said = {mark: opinions[self._claim, sentence] for mark, sentence in sentences.items()}
            # The head doubts so bare a phrase whatever it says, so it only weighs them against each other.
            stated = [mark for mark, opinion in said.items() if opinion.scores.label == ENTAILMENT]
            if value not in stated and (claimed := {*stated} - {NULL}):
                state = {TRUE: "true", FALSE: "false", NULL: "null, which is neither true nor false"}[value]
                label, reason = UNKNOWN if value == NULL else CONTRADICTION, f"In the record, “{name}” is {state}."
                proof = Proof(RECORDS, label, reason, {}, cells=[cell], doubtful=list(map(only, tokens)))
                yield proof, max(_support(said[each]) for each in claimed) / sum(map(_support, said.values()))

    def _of_readings(self, opinions: Opinions) -> list[Step]:
        """Return the proof whose steps the model confirms, if there is one."""
        true, false = self._candidates(opinions)
        steps = [(self._proof(true), _support(opinions[self._gives(true)]))] if true else []
        if false:
            about, is_cell = false[0].reading.about, false[0].reading.operation == "value" and false[0].reading.fit > 0
            # The figure is right of something else that the claim may mean.
            has_rival = any(each.reading.about == about != NO_FIGURE for each in true)
            is_in_doubt = has_rival or self._true_rivals(false[0], opinions)
            # A claim that names a wrong cell is false whatever else it says. A total might be that of other rows.
            asked = [self._states(false[0]), *([] if is_cell and not is_in_doubt else [self._gives(false)])]
            certainty = min(_support(opinions[each]) for each in asked)
            is_first = not (is_in_doubt and steps) or certainty > steps[0][1]
            steps.insert(0 if is_first else 1, (self._proof(false[:1]), certainty))
        return [(proof, certainty) for proof, certainty in steps if certainty > 1 - certainty][:1]

    def _candidates(self, opinions: Opinions) -> tuple[list[Found], list[Found]]:
        """Return the likeliest true readings, and the same after the likeliest false one in place of its rivals."""
        likeliest = sorted(
            (each for rivals in self.survey.readings.values() for each in rivals),
            key=lambda each: -_support(opinions[self._states(each)]),
        )
        stated = [each for each in likeliest if opinions[self._states(each)].label == ENTAILMENT]
        unexplained = {each.tokens.start for each in self.survey.derived} - {each.reading.about for each in stated}
        true: dict[tuple[int, bool], Found] = {}
        for each in (each for each in likeliest if each.reading.holds):
            # A true cell, count or amount is worth telling even if the model does not see it in the claim.
            about = each.reading.about
            if each in stated or each.reading.operation in TELLING or about in unexplained:
                # Words may say two things, and so may a cell's figure: "the cheapest, at $5".
                first = true.get((about, False))
                is_second = first is not None and (about == NO_FIGURE or _is_a_cell_and_more(first, each))
                true.setdefault((about, is_second), each)
        # An amount that is worked out is seldom right by chance, so it tells which operation the claim means.
        worked_out = {each.reading.about for each in stated if each.reading.holds}
        is_understood = self.survey.derived and worked_out >= {each.tokens.start for each in self.survey.derived}
        false = [
            each
            for each in stated
            if not each.reading.holds and (each.reading.operation == "value" or not is_understood)
        ]
        false.sort(key=lambda each: bool(self._true_rivals(each, opinions)))
        others = [each for each in true.values() if false and each.reading.about != false[0].reading.about]
        return list(true.values()), [*false[:1], *others]

    def _true_rivals(self, false: Found, opinions: Opinions) -> list[Found]:
        """Return the true readings that the claim states in its place. One in words may merely follow from it."""
        least = _support(opinions[self._states(false)]) if false.reading.about == NO_FIGURE else 0
        rivals = ((each, opinions[self._states(each)]) for each in self.survey.readings[false.reading.about])
        return [
            each for each, said in rivals if each.reading.holds and said.label == ENTAILMENT and _support(said) > least
        ]

    def _states(self, found: Found) -> Question:
        return self._claim, found.reading.sentence

    def _gives(self, readings: Sequence[Found]) -> Question:
        """Ask whether `readings` give the claim. True ones have the help of the records that it names."""
        named = sorted(self.survey.named)[:MAX_ROW_SEGMENTS] if readings[0].reading.holds else []
        rows = (self._excerpt.documents[source].segments[index].text for source, index in named)
        told = [f"{each.rstrip(' .;:')}." for each in (readings[0].caption, *rows) if each]
        return " ".join([*told, *(each.reading.sentence for each in readings)]), self._claim

    def _proof(self, found: Sequence[Found]) -> Proof:
        first = found[0].reading
        verb = "bear out" if first.holds else "rule out"
        reasons = (f"The records {verb} “{each.sentence.rstrip('.')}”: {each.working}." for each, _, _ in found)
        doubtful = [each.tokens for each in self.survey.figures if not first.holds and each.tokens.start == first.about]
        cells = [cell for each in found for cell in each.cells]
        label = ENTAILMENT if first.holds else CONTRADICTION
        return Proof(RECORDS, label, " ".join(reasons), {}, cells=cells, doubtful=doubtful)


def _is_a_cell_and_more(first: Found, second: Found) -> bool:
    return (first.reading.operation == "value") != (second.reading.operation == "value")


def _support(opinion: Opinion) -> float:
    return opinion.probabilities[ENTAILMENT]
