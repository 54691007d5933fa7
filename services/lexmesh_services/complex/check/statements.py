"""Cutting an answer into what is to be judged, and what claims nothing."""

from collections.abc import Iterator, Sequence

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_protos.v1.entailment_pb2 import STATEMENT_REMARK, Statement
from lexmesh_services.complex.answers.hypotheses import AnswerHypothesis, hypothesis
from lexmesh_services.complex.answers.mentions import Mention
from lexmesh_services.complex.answers.questions import ParsedQuestion
from lexmesh_services.complex.check.conversation import Conversation
from lexmesh_services.complex.check.parts import AnswerPart, Pointer
from lexmesh_services.judges.base import REMARK_REASON
from lexmesh_services.nlp.claims import Claim, idle_sentences, is_clause, is_whole, stated_claims, with_marks
from lexmesh_services.nlp.clauses import SUBJECTS, has_subject
from lexmesh_services.nlp.document.sentences import STOPS
from lexmesh_services.nlp.presuppositions import presupposition
from lexmesh_services.nlp.pronouns import leaning_pronouns
from lexmesh_services.nlp.sections import model_names
from lexmesh_services.nlp.tree import NOUNS, Block, Tree

MAX_SHORT_ANSWER_TOKENS = 20
MAX_STOPPED_PHRASE_TOKENS = 4
MAX_OPENING_SENTENCES = 4
MIN_CLAIM_TOKENS = 4  # A shorter remark, with its stop, has no room for a claim.

_ECHOED = ("PRON", "AUX", "VERB", "PART", "PUNCT")


def answer_parts(tree: Tree, conversation: Conversation, sources: Sequence[str]) -> list[AnswerPart]:
    """Return the sentences, items, cells and code of an answer, each as it is to be judged."""
    claims, question = stated_claims(tree, sources), conversation.question
    found = [_suspect(tree, tokens) for tokens in idle_sentences(tree, claims)]
    found += _claimed(tree, claims, conversation)
    if question and (polar := _yes_or_no(tree, claims, question, conversation)):
        found = [polar, *(rest for rest in found if rest.characters.start not in polar.characters)]
    return found


def _suspect(tree: Tree, sentence: range) -> AnswerPart:
    """Return a question, or what the language's pack takes for a remark. The judge may still find a claim in it."""
    is_entry = _block(tree, sentence).kind == pb.BLOCK_ITEM and not is_clause(tree, sentence)
    if len(sentence) < MIN_CLAIM_TOKENS or is_entry:
        return AnswerPart(_characters(tree, sentence), reason=REMARK_REASON)
    statement = Claim(sentence, (sentence,)).statement(tree)
    statement.kind = STATEMENT_REMARK
    return AnswerPart(_characters(tree, sentence), _as_sentence(statement, tree, sentence))


def _claimed(tree: Tree, claims: Sequence[Claim], conversation: Conversation) -> Iterator[AnswerPart]:
    question = conversation.question
    for previous, claim in zip([None, *claims], claims, strict=False):
        part, is_polar = AnswerPart(_characters(tree, claim.tokens), statement := claim.statement(tree)), False
        if claim.is_code:
            yield part
            continue
        part.pointer = _pointer(tree, claim, previous, statement.topic) if previous else None
        if question and (phrase := _short_answer(tree, claim, claims, question)):
            statement.text, is_polar, _ = _reply(tree, phrase, question)
            # The one word that answers a yes-or-no question is a yes or a no, even if the pack does not know it.
            is_polar |= not question.pattern and sum(word.pos != "PUNCT" for word in tree.words) == 1
            part.is_reply = True
            statement.lead_length, statement.topic = 0, conversation.topic(question.tree, range(question.end))
        elif question and (subject := _subject_asked_about(tree, claim, question)):
            statement.text, statement.lead_length, part.is_reply = f"{subject}: {statement.text}", len(subject), True
        elif (
            isinstance(claim.parts[0], range)
            and claim.parts[0].stop <= claim.tokens.start
            and claim.tokens in claim.parts
        ):
            part.lead_in = range(0) if is_whole(tree, claim.parts[0]) else _characters(tree, claim.parts[0])
        elif not statement.topic and claim.parts[0] == claim.tokens:
            statement.topic = conversation.topic(tree, claim.tokens)
        is_prose = _block(tree, claim.tokens).kind in (pb.BLOCK_PARAGRAPH, pb.BLOCK_ITEM)
        if claim.parts[0] == claim.tokens and is_prose and not is_polar:
            # A phrase may belong to the aside before it, as in "Thanks for asking, Ann!", and a lead-in to its command.
            start = claim.tokens.start if is_clause(tree, claim.tokens) else _opening(tree, claim.tokens)
            _as_sentence(statement, tree, range(start, max(claim.scope) + 1))
        is_about_user = any(tree.words[token].person == 2 for token in claim.scope)
        statement.given.extend(conversation.given if is_about_user or part.is_reply else ())
        yield part


def _pointer(tree: Tree, claim: Claim, previous: Claim, topic: str) -> Pointer | None:
    """Return how `claim` leans on those before it. Under a lead-in, its pronouns lean on that."""
    is_filled_in = claim.tokens not in claim.parts
    if not (claim.context or is_filled_in):
        return None
    pronoun, *others = leaning_pronouns(tree, claim.tokens)
    word, targets = tree.words[pronoun], claim.context or (previous,)
    filled_in = claim.parts[1] if is_filled_in else ""
    return Pointer(
        [tree.words[target.tokens.start].start for target in targets],
        range(word.start, word.end) if word.relation in SUBJECTS and not others else range(0),
        tree.wording(filled_in) if isinstance(filled_in, range) else topic,
    )


def _as_sentence(statement: Statement, tree: Tree, sentence: range) -> Statement:
    """Let the judge find that `statement` is a remark, or a claim inside one."""
    statement.sentence = tree.wording(sentence)
    statement.frame, statement.presupposed = presupposition(tree, sentence)
    return statement


def _subject_asked_about(tree: Tree, claim: Claim, question: ParsedQuestion) -> str:
    """Return the one model that the question names, if the answer has named none: "It is covered for a year"."""
    asked = set(model_names(question.tree, range(question.end)))
    return asked.pop() if len(asked) == 1 and not model_names(tree, range(claim.tokens.stop)) else ""


def _yes_or_no(
    tree: Tree, claims: Sequence[Claim], question: ParsedQuestion, conversation: Conversation
) -> AnswerPart | None:
    """Return the yes or no that opens an answer, after any greeting, with an "it does" that only repeats it."""
    first = claims[0].tokens if claims else range(len(tree.words), len(tree.words))
    for sentence in (sentence for sentence in tree.sentences[:MAX_OPENING_SENTENCES] if sentence.start < first.start):
        stop = next((token for token in sentence if tree.words[token].pos == "PUNCT"), sentence.stop)
        opening = range(sentence.start, stop)
        if opening and (reply := _reply(tree, opening, question)).is_polar:
            is_echo = first.start in sentence and all(tree.words[token].pos in _ECHOED for token in first)
            end = first.stop if is_echo else sentence.stop if sentence.stop <= first.start else stop
            topic = conversation.topic(question.tree, range(question.end))
            statement = Statement(text=reply.wording, topic=topic, given=conversation.given)
            return AnswerPart(_characters(tree, range(sentence.start, end)), statement, is_reply=True)
    return None


def _reply(tree: Tree, tokens: range, question: ParsedQuestion) -> AnswerHypothesis:
    words = tokens[:-1] if tree.words[tokens[-1]].form in STOPS else tokens
    return hypothesis(question, Mention(tree.wording(words), tree, words))


def _characters(tree: Tree, tokens: range) -> range:
    span = with_marks(tree, tokens)
    return range(span.start, span.end)


def _opening(tree: Tree, tokens: range) -> int:
    return tree.sentence_starts[tree.sentence_of(tokens.start)]


def _block(tree: Tree, tokens: range) -> Block:
    return tree.blocks[tree.block_of[tree.sentence_of(tokens.start)]]


def _short_answer(tree: Tree, claim: Claim, claims: Sequence[Claim], question: ParsedQuestion) -> range:
    """Return the phrase that `claim` answers with, if it opens the answer or is an item with no lead-in."""
    tokens, block = claim.tokens, _block(tree, claim.tokens)
    is_opening = claim is claims[0] or (block.kind == pb.BLOCK_ITEM and block.tokens.start == tokens.start)
    if not is_opening or claim.parts != (tokens,) or len(tokens) > MAX_SHORT_ANSWER_TOKENS:
        return range(0)
    if is_clause(tree, tokens):
        return (
            _after_empty_subject(tree, tokens) if question.pattern and question.pattern.expects != "other" else range(0)
        )
    # Beside other claims, what ends in a full stop is likelier a sentence whose verb the parser missed.
    is_stopped = len(claims) > 1 and tree.words[tokens[-1]].form in STOPS
    return range(0) if is_stopped and len(tokens) > MAX_STOPPED_PHRASE_TOKENS else tokens


def _after_empty_subject(tree: Tree, tokens: range) -> range:
    """Return the name, the figure or the definite phrase of a sentence such as "It was Ann" or "That would be Ann"."""
    root = tree.head_of(tokens)
    subject, copulas = (
        tree.words[tree.dependents(root, *SUBJECTS)[0] if has_subject(tree, root) else root],
        tree.dependents(root, "cop"),
    )
    is_empty = subject.pos == "PRON" and not subject.person and subject.cue != pb.CUE_PRONOUN_PERSON
    is_definite = tree.words[root].pos in (*NOUNS, "NUM") and not tree.has_cue(root, pb.CUE_INDEFINITE)
    is_plain = not tree.has_cue(root, pb.CUE_NEGATION) and not tree.dependents(root, "acl:relcl", "conj", "advcl")
    return range(copulas[0] + 1, tokens.stop) if copulas and is_empty and is_definite and is_plain else range(0)
