"""Cutting a hypothesis into claims that can each be judged alone.

A claim is a sentence, a list item with its lead-in, a table cell with its headers, or a block of code. Headings,
questions and remarks on the text itself claim nothing.
"""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_protos.v1.entailment_pb2 import STATEMENT_CODE, Statement
from lexmesh_protos.v1.fitness_pb2 import Span
from lexmesh_services.nlp.clauses import COLONS, SUBJECTS
from lexmesh_services.nlp.document.sentences import QUESTION_MARKS, STOPS
from lexmesh_services.nlp.pronouns import leaning_pronouns, sure_antecedent
from lexmesh_services.nlp.sections import Sections
from lexmesh_services.nlp.tree import NOUNS, Tree

MAX_LEAD_INS = 3  # Of an item in nested lists.
MAX_COMMAND_TOKENS = 40  # Of code that is read as the end of the sentence before it.
MAX_LABEL_TOKENS = 5
MAX_SENTENCES_BACK = 6  # To the one that names what a run of pronouns stands for.

_OPENING_MARKS = re.compile(r"[*_`\[]{0,6}\Z")
_CLOSING_MARKS = re.compile(r"(?:[*_`]|(?<!\s)\[\d{1,9}\](?=`)|\]\((?:[^()\s]|\([^()\s]*\)){0,2000}+\)){0,7}")
_YEAR_OF_A_WORK = re.compile(r"\(\d{4}[a-z]?\),? [a-z]")  # After "et al."
_IN_A_NAME = ("det", "amod", "compound", "flat", "nummod", "nmod:poss")

Part = range | str  # Tokens of the hypothesis, or punctuation to put between them.


class Claim(NamedTuple):
    """One thing that a hypothesis states."""

    tokens: range  # Where it stands.
    parts: tuple[Part, ...]  # What is read: it, after any lead-in, and with a sure pronoun filled in.
    context: tuple["Claim", ...] = ()  # The earlier claims that its other pronouns lean on.
    is_code: bool = False
    section: range = range(0)  # The heading that says which of several things it is about.

    @property
    def scope(self) -> set[int]:
        """The tokens that are read, those of its context aside."""
        return {token for part in self.parts if isinstance(part, range) for token in part}

    def wording(self, tree: Tree) -> str:
        """Return it as it is read."""
        wording = _spelt(tree, self.parts).strip()
        follows_aside = self.tokens.start and tree.words[self.tokens.start - 1].aside
        wording = wording[0].upper() + wording[1:] if follows_aside and wording[:2].islower() else wording
        return _spelt(tree, _introduced_by(tree, [self.section], ": ")) + wording

    def statement(self, tree: Tree) -> Statement:
        """Return it in the form that a judge takes."""
        if self.is_code:
            return Statement(kind=STATEMENT_CODE, text=tree.quote(self.tokens))
        context = " ".join(claim.wording(tree) for claim in self.context)
        topic = _subject(tree, self.context[0]) if self.context else ""
        lead_ins = self.parts[: self.parts.index(self.tokens)] if self.tokens in self.parts else ()
        lead = _spelt(tree, (*_introduced_by(tree, [self.section], ": "), *lead_ins, _label(tree, self.tokens)))
        written = " ".join(
            with_marks(tree, part).text for part in (*lead_ins, self.tokens) if part and isinstance(part, range)
        )
        return Statement(text=self.wording(tree), lead_length=len(lead), topic=topic, context=context, written=written)


def with_marks(tree: Tree, tokens: range) -> Span:
    """Return where `tokens` stand, with any marks of emphasis, code or a link around them."""
    inner = tree.span(tokens)
    opening = _OPENING_MARKS.search(tree.text, max(inner.start - 6, 0), inner.start)
    closing = _CLOSING_MARKS.match(tree.text, inner.end)
    start, end = opening.start() if opening else inner.start, closing.end() if closing else inner.end
    return Span(start=start, end=end, text=tree.text[start:end])


def claims(tree: Tree, sources: Sequence[str] = ()) -> list[Claim]:
    """Return the claims of a hypothesis. If nothing in it looks like one, it is one as a whole."""
    whole = [part for sentence in tree.sentences for part in (sentence, " ")]
    return stated_claims(tree, sources) or [Claim(range(len(tree.words)), tuple(whole))]


def stated_claims(tree: Tree, sources: Sequence[str] = ()) -> list[Claim]:
    """Return the claims of a text in order, which may be none. Its `sources` tell which headings name a thing."""
    sentences = [list(_sentences(tree, block.tokens)) for block in tree.blocks]
    leads = [_lead_ins(tree, sentences, number) for number in range(len(tree.blocks))]
    used_as_lead = {lead for lead_ins in leads for lead in lead_ins if not is_whole(tree, lead)}
    sections, found = Sections(tree, sources), list[Claim]()
    row_name = heading = range(0)
    for number, (tokens, kind, lead) in enumerate(tree.blocks):
        if kind == pb.BLOCK_FIRST_CELL:
            row_name = tokens
        elif kind == pb.BLOCK_CODE and _has_content(tree, tokens):
            if found and _brings_in(tree, found[-1].tokens, tokens):  # It says what the code is for.
                found[-1] = found[-1]._replace(parts=(*found[-1].parts, " ", tokens))
            found.append(Claim(tokens, (tokens,), is_code=True))
        elif kind == pb.BLOCK_HEADING:
            heading = sentences[number][-1] if sentences[number] else range(0)
            if heading and (_states_a_figure(tree, heading) or _is_a_statement(tree, heading)):
                found.append(Claim(heading, (heading,)))
                heading = range(0)
        is_lone_cell = kind == pb.BLOCK_FIRST_CELL and not any(
            block.kind == pb.BLOCK_CELL for block in tree.blocks[number + 1 : number + 2]
        )
        if (kind == pb.BLOCK_CELL or is_lone_cell) and sentences[number] and _has_content(tree, tokens):
            names = [range(0) if is_lone_cell else row_name, tree.blocks[lead].tokens]
            found.append(Claim(tokens, (*_introduced_by(tree, names, ", "), tokens)))
        elif kind in (pb.BLOCK_PARAGRAPH, pb.BLOCK_ITEM):
            for place, sentence in enumerate(sentences[number]):
                if sentence not in used_as_lead and _has_content(tree, sentence) and not _is_question(tree, sentence):
                    lead_ins = leads[number] if place == 0 else []
                    is_first_in_section = heading and not (found and found[-1].tokens.start > heading.start)
                    if is_first_in_section and not lead_ins and _leans(tree, sentence):
                        lead_ins = [heading]
                    claim = _with_pronouns(tree, sentence, _introduced_by(tree, lead_ins, ": "), found)
                    found.append(claim._replace(section=sections.subject_of(number, claim.scope)))
    return found


def _brings_in(tree: Tree, sentence: range, code: range) -> bool:
    """Tell whether `sentence` is one such as "To start it, run:", which the command after it completes."""
    is_open = sentence.stop == code.start and tree.words[sentence[-1]].form in COLONS and not is_clause(tree, sentence)
    return is_open and len(code) <= MAX_COMMAND_TOKENS and "\n" not in tree.quote(code)


def _leans(tree: Tree, sentence: range) -> bool:
    """Tell whether a sentence leaves it to an earlier one to say what it is about: "It costs $5", or "Costs $5"."""
    return bool(leaning_pronouns(tree, sentence)) or not is_clause(tree, sentence)


def _spelt(tree: Tree, parts: Iterable[Part]) -> str:
    wording = ""
    for part in parts:
        if isinstance(part, str):
            wording = wording.rstrip() + part
        elif part:
            wording += tree.wording(part) + ("" if tree.words[part[-1]].joined else " ")
    return wording


def _label(tree: Tree, tokens: range) -> range:
    """Return the few words and the colon that open a claim, as in "Fuel use: 5 litres". There may be none."""
    colons = (token for token in tokens[:-1][:MAX_LABEL_TOKENS] if tree.words[token].form in COLONS)
    return range(tokens.start, next(colons, tokens.start - 1) + 1)


def _subject(tree: Tree, claim: Claim) -> str:
    """Return the name or the noun phrase that is the subject of `claim`, or "" if it has none."""
    roots = (token for token in claim.tokens if tree.words[token].head == token)
    subjects = (subject for root in roots for subject in tree.dependents(root, *SUBJECTS))
    return next((tree.wording(_name(tree, noun)) for noun in subjects if tree.words[noun].pos in NOUNS), "")


def _name(tree: Tree, noun: int) -> range:
    modifiers = tree.dependents(noun, *_IN_A_NAME)
    return range(min([noun, *(min(tree.subtree(token)) for token in modifiers)]), max([noun, *modifiers]) + 1)


def idle_sentences(tree: Tree, stated: Iterable[Claim]) -> list[range]:
    """Return the sentences that no `stated` claim reads: questions, greetings, refusals and remarks."""
    read = {token for claim in stated for token in claim.scope}
    blocks = (block for block in tree.blocks if block.kind in (pb.BLOCK_PARAGRAPH, pb.BLOCK_ITEM))
    sentences = (sentence for block in blocks for sentence in _sentences(tree, block.tokens, keep_asides=True))
    return [sentence for sentence in sentences if read.isdisjoint(sentence) and _has_content(tree, sentence)]


def _sentences(tree: Tree, block: range, *, keep_asides: bool = False) -> Iterator[range]:
    """Yield the parser's sentences, joined again where no stop parts them, and without asides at their edges."""
    spans, has_had_letters = list[range](), False
    for sentence in (tree.sentences[number] for number in tree.sentences_in(block)):
        has_letters = _has_letters(tree, sentence)
        if spans and not (has_had_letters and has_letters and _is_ended(tree, spans[-1])):
            spans[-1] = range(spans[-1].start, sentence.stop)
        else:
            spans.append(sentence)
        has_had_letters |= has_letters
    for span in spans:
        kept = [token for token in span if keep_asides or not tree.words[token].aside]
        if kept:
            # Only the full stop may follow a closing aside.
            last = next((before for before, after in itertools.pairwise(kept) if after > before + 1), kept[-1])
            is_closing = not _has_letters(tree, range(last + 1, span.stop), with_asides=False)
            yield range(kept[0], (last if is_closing else kept[-1]) + 1)


def _is_ended(tree: Tree, tokens: range) -> bool:
    last_word = next((token for token in reversed(tokens) if tree.words[token].pos != "PUNCT"), tokens.start)
    between = tree.text[tree.words[last_word].end - 1 : tree.words[tokens.stop].start]
    goes_on = _YEAR_OF_A_WORK.match(tree.text, tree.words[tokens.stop].start)
    return "\n" in between or not (STOPS.isdisjoint(between) or goes_on)


def _has_letters(tree: Tree, tokens: range, *, with_asides: bool = True) -> bool:
    words = (tree.words[token] for token in tokens)
    return any(character.isalpha() for word in words if with_asides or not word.aside for character in word.form)


def _has_content(tree: Tree, tokens: range) -> bool:
    return any(character.isalnum() for token in tokens for character in tree.words[token].form)


def _states_a_figure(tree: Tree, heading: range) -> bool:
    """Tell whether a heading is more than a title: "Price: $499" or "Seats at $5", and not "Step 1: Unpack"."""
    figures = [token for token in heading if token in tree.quantity_at]
    has_value = any(tree.words[token].form in COLONS for token in range(heading.start, max(figures, default=0)))
    is_sentence = is_clause(tree, heading) and max(figures, default=0) > heading.start + 1  # Past its numbering.
    dimensions = (tree.quantity_at[token].readings[0].dimension for token in figures)
    has_value |= any(each.startswith(("money", "percent", "[")) for each in dimensions)
    return bool(figures) and not _is_question(tree, heading) and (has_value or is_sentence)


def _is_a_statement(tree: Tree, heading: range) -> bool:
    """Tell whether a heading is a whole sentence: "The plan includes backups", and not "What the plan includes"."""
    root = tree.head_of(heading)
    subjects = [subject for subject in tree.dependents(root, *SUBJECTS) if tree.words[subject].pos in NOUNS]
    opens_with_subject = any(heading.start in tree.subtree(subject) for subject in subjects)
    is_complete = tree.words[root].form.islower() and bool(tree.dependents(root, "obj", "cop", "aux", "aux:pass"))
    return opens_with_subject and is_complete and not _is_question(tree, heading)


def _is_question(tree: Tree, tokens: range) -> bool:
    """Tell whether a sentence only asks, unlike "It has 90 seats, shall I book?" or "Did you know that…?"."""
    commas = [token for token in tokens if tree.words[token].form in (",", "，")]
    states_a_figure = any(token in tree.quantity_at for token in range(tokens.start, max(commas, default=0)))
    is_rhetorical = (
        tokens.start > 0 and tree.words[tokens.start - 1].aside and tree.words[tokens.start - 1].pos == "SCONJ"
    )
    return tree.words[tokens[-1]].form.endswith(QUESTION_MARKS) and not (states_a_figure or is_rhetorical)


def is_clause(tree: Tree, tokens: range) -> bool:
    """Tell whether `tokens` have a subject and a verb of their own, unlike "Backups" or "A torch that floats"."""
    roots = (token for token in tokens if tree.words[token].head == token)
    return any(subject in tokens for root in roots for subject in tree.dependents(root, *SUBJECTS))


def is_whole(tree: Tree, sentence: range) -> bool:
    """Tell whether `sentence` is a clause with its full stop, which claims something whatever list follows it."""
    return tree.words[sentence[-1]].form in STOPS and is_clause(tree, sentence)


def _lead_ins(tree: Tree, sentences: Sequence[Sequence[range]], number: int) -> list[range]:
    """Return the sentences that a list item continues, the outermost first."""
    lead_ins: list[range] = []
    while tree.blocks[number].kind == pb.BLOCK_ITEM and sentences[number] and len(lead_ins) < MAX_LEAD_INS:
        lead = tree.blocks[number].lead
        if (
            lead < 0
            or not sentences[lead]
            or tree.blocks[lead].kind not in (pb.BLOCK_PARAGRAPH, pb.BLOCK_ITEM, pb.BLOCK_HEADING)
        ):
            break
        last = sentences[lead][-1]
        if last.stop < tree.blocks[lead].tokens.stop - 1:  # It is followed by a remark: "Here are some:".
            break
        is_name = any(token in tree.entity_at or token in tree.quantity_at for token in last)
        is_title = tree.blocks[lead].kind == pb.BLOCK_HEADING and not is_name  # As "Key features" is.
        is_open = tree.words[last.stop - 1].form in COLONS or not (is_title or is_clause(tree, last))
        item = sentences[number][0]
        if (not is_open and is_clause(tree, item)) or (is_whole(tree, last) and _label(tree, item)):
            break
        lead_ins.insert(0, last)
        number = lead
    return lead_ins


def _introduced_by(tree: Tree, lead_ins: Sequence[range], separator: str) -> list[Part]:
    """Return the parts that put `lead_ins`, without their own closing marks, before a colon."""
    parts: list[Part] = []
    for lead_in in filter(None, lead_ins):
        has_mark = tree.words[lead_in.stop - 1].form in STOPS | COLONS
        parts += [lead_in[:-1] if has_mark else lead_in, separator]
    return [*parts[:-1], ": "] if parts else []


def _with_pronouns(tree: Tree, sentence: range, lead_in: list[Part], earlier: Sequence[Claim]) -> Claim:
    """Fill in a subject pronoun if its antecedent is sure. Otherwise give the claim the sentences before it."""
    pronouns = leaning_pronouns(tree, sentence)
    if not pronouns or not earlier or lead_in:
        return Claim(sentence, (*lead_in, sentence))
    previous, pronoun = earlier[-1], pronouns[0]
    is_subject = tree.words[pronoun].relation.startswith("nsubj")
    is_only_one = all(tree.words[token].key == tree.words[pronoun].key for token in pronouns)
    noun = sure_antecedent(tree, pronoun, previous.tokens) if is_subject and is_only_one and len(earlier) == 1 else None
    if noun is not None:
        name = _name(tree, noun)
        space = "" if tree.words[pronoun].joined else " "
        return Claim(sentence, (range(sentence.start, pronoun), name, space, range(pronoun + 1, sentence.stop)))
    # Where the last claim leans on another in turn, the first of that run names the thing.
    is_near = (
        previous.context
        and tree.sentence_of(sentence.start) - tree.sentence_of(previous.context[0].tokens.start) <= MAX_SENTENCES_BACK
    )
    return Claim(sentence, (sentence,), (*(previous.context[:1] if is_near else ()), previous))
