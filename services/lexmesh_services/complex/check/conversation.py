"""What the messages before an answer give it: what its pronouns mean, and what the user has said of themselves."""

import re
from collections.abc import Mapping, Sequence

from lexmesh_core import limits
from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_protos.v1.check_pb2 import SourcedAnswer
from lexmesh_services.complex.answers.questions import ParsedQuestion, tidy
from lexmesh_services.nlp.clauses import SUBJECTS, core
from lexmesh_services.nlp.pronouns import leaning_pronouns, likeliest_referent
from lexmesh_services.nlp.tree import Tree

MAX_MESSAGES = 20  # The latest are read, and of each its end.
MAX_TOPIC_TOKENS = 10
MAX_GIVEN = 4
USERS = ("user", "human")

_LAST_QUESTION = re.compile(r"(?<![^\n.!?。！？])(?!(?<=\.)\S)(?:[^\n.!?。！？]|\.(?=\S))*+[?？](?=[^?？]*+$)")


class Turns:
    """The texts to parse of one conversation."""

    def __init__(self, given: SourcedAnswer, grammar: pb.QuestionGrammar) -> None:
        said = [*((each.role.lower() in USERS, each.content) for each in given.history), (True, given.question)]
        self.messages = [
            (is_users, text[-limits.QUESTION_CHARACTERS :])
            for is_users, text in said[-MAX_MESSAGES:]
            if not limits.is_blank(text)
        ]
        # Without a question, the user's last message is what was asked.
        asked = self.messages[-1][1] if self.messages and self.messages[-1][0] else ""
        last = _LAST_QUESTION.search(asked)
        self.question = tidy(last[0] if last and not limits.is_blank(last[0][:-1]) else asked, grammar)

    @property
    def texts(self) -> list[str]:
        return [self.question, *(text for _, text in self.messages)]


class Conversation:
    """One conversation, parsed."""

    def __init__(self, turns: Turns, trees: Mapping[str, Tree], grammar: pb.QuestionGrammar) -> None:
        asked = trees.get(turns.question)
        self.question = ParsedQuestion.read(asked, grammar) if asked and asked.words else None
        self._messages = [trees[text] for _, text in reversed(turns.messages)]
        users = (trees[text] for is_users, text in turns.messages if is_users)
        self.given = list(dict.fromkeys(said for tree in users for said in _about_themselves(tree)))[-MAX_GIVEN:]

    def topic(self, tree: Tree, sentence: range) -> str:
        """Return what the first pronoun of `sentence` means, if it leans on the messages."""
        cues = [tree.words[pronoun].cue for pronoun in leaning_pronouns(tree, sentence)[:1]]
        question = self.question
        latest = [(question.tree, [t for t in range(question.end) if t not in question.noun])] if question else []
        for message, tokens in [*latest, *((each, range(len(each.words))) for each in self._messages)] if cues else ():
            leans_too = any(
                message.words[each].cue in cues for each in leaning_pronouns(message, range(len(message.words)))
            )
            if not leans_too and (noun := likeliest_referent(message, cues[0], tokens)) is not None:
                return message.wording(_noun_phrase(message, noun))
        return ""


def _noun_phrase(tree: Tree, noun: int) -> Sequence[int]:
    modifiers = tree.dependents(noun, "det", "amod", "compound", "flat", "nummod", "nmod", "nmod:poss", "appos")
    return sorted([noun, *(token for modifier in modifiers for token in tree.subtree(modifier))])[:MAX_TOPIC_TOKENS]


def _about_themselves(message: Tree) -> list[str]:
    """Return the clauses whose subject is the user or a thing of theirs, and that state no belief and no right."""
    said = []
    for token, word in enumerate(message.words):
        subjects = message.dependents(token, *SUBJECTS)
        is_own = any(
            message.words[each].person == 1
            for s in subjects
            for each in (s, *message.dependents(s, "nmod:poss", "det"))
        )
        is_main = word.head == token or word.relation in ("conj", "parataxis", "ccomp", "advcl")
        is_asked = any(subjects and aux < subjects[0] for aux in message.dependents(token, "aux", "cop", "aux:pass"))
        is_report = message.dependents(token, "ccomp", "xcomp") or (word.relation == "ccomp" and word.head < token)
        if is_own and is_main and not (is_asked or is_report or _is_modal(message, token)):
            clause = [
                each for each in core(message, token) if message.words[each].relation not in ("punct", "cc", "mark")
            ]
            said.append(message.wording(clause))
    return said


def _is_modal(message: Tree, verb: int) -> bool:
    return any(message.words[aux].cue in (pb.CUE_MODAL, pb.CUE_ABILITY) for aux in message.dependents(verb, "aux"))
