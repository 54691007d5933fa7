"""Undoing the inversion of subject and auxiliary, and finding the gap that the question phrase left.

Parsers are trained on statements and often misread questions, so word order counts for more here than the tree.
"""

import re
from typing import NamedTuple

from lexmesh_protos.v1 import parser_pb2 as pb
from lexmesh_services.complex.answers.questions import VERBS, ParsedQuestion, is_auxiliary, plain
from lexmesh_services.nlp.tree import NOUNS, Word

_ENDS_A_SUBJECT = {*NOUNS, "PRON", "NUM", "ADV", "PUNCT"}
_SURELY_OPENS_A_SUBJECT = {"DET", "PROPN", "PRON", "NUM", "PUNCT"}
_OPENS_A_SUBJECT = {*_SURELY_OPENS_A_SUBJECT, "NOUN", "ADJ"}
_SUBJECTS = ("nsubj", "nsubj:pass", "expl")
_AUXILIARIES = ("aux", "aux:pass")
_MODIFIERS = ("amod", "compound")


class Clause(NamedTuple):
    """A clause in the order of a statement, cut at its gap."""

    before: str
    after: str
    is_stranded: bool  # True if a preposition waits for the answer.


class InvertedClause:
    """What follows an auxiliary that may stand before its subject."""

    def __init__(self, question: ParsedQuestion, auxiliary: int, *, is_adverbial: bool) -> None:
        self._question, self._tree, self._words, self._end = question, question.tree, question.tree.words, question.end
        self._rules = question.grammar.inversion
        self._auxiliary, self._is_adverbial = auxiliary, is_adverbial
        self._form = plain(self._words[auxiliary].form)
        self._is_copula = self._form in self._rules.copulas.split()
        later = range(auxiliary + 1, question.end)
        self._subject = next(
            (i for i in later if self._is_expletive(i) or not _is_adverb(self._words[i])), question.end
        )

    @classmethod
    def at(cls, question: ParsedQuestion, token: int, *, is_adverbial: bool) -> "InvertedClause | None":
        """Return the inverted clause that starts at `token`, or None if that is no auxiliary before a subject."""
        if token >= question.end or not is_auxiliary(question.tree, token, question.grammar):
            return None
        inverted = cls(question, token, is_adverbial=is_adverbial)
        return inverted if inverted._has_subject() else None

    def clause(self, *, negate: bool = False) -> Clause | None:
        """Return the clause in the order of a statement.

        The result is None if the auxiliary is the clause's own verb, and needs no moving: "Who has the record?".
        """
        question, subject, verb = self._question, self._subject, self._main_verb()
        stranded = self._stranded(verb)
        if verb is None and (not self._is_copula or (not stranded and self._is_in_order())):
            return None
        predicate = self._after_subject(stranded) if verb is None else self._before_adverbs(verb)
        gap = stranded or (self._end if self._is_adverbial else predicate if verb is None else self._after_verb(verb))
        adverbs = f"{self._rules.negation * negate} {question.quote(self._auxiliary + 1, subject)}".strip()
        if verb is not None and self._form in self._rules.support and not adverbs and not self._is_negated(predicate):
            conjugated = conjugate(self._words[verb].form, self._rules.support[self._form])
            middle = f"{question.quote(predicate, verb)} {conjugated}{self._following(verb, gap)}"
        else:
            middle = f"{self._form} {adverbs} {question.quote(predicate, gap)}"
        return Clause(
            f"{question.quote(subject, predicate)} {middle}", self._following(gap - 1, self._end), bool(stranded)
        )

    def _following(self, token: int, stop: int) -> str:
        """Return the text after `token` and up to `stop`, with the space before it."""
        return self._tree.text[self._words[token].end : self._words[stop - 1].end]

    def _is_expletive(self, token: int) -> bool:
        return self._words[token].key == self._rules.expletive

    def _is_negated(self, token: int) -> bool:
        return self._words[token].key == self._rules.negation

    def _has_subject(self) -> bool:
        if self._subject == self._end:
            return False
        word = self._words[self._subject]
        is_inflected = word.pos == "VERB" and self._form in self._rules.support and word.form != word.key
        is_modifier = word.pos == "VERB" and word.relation in _MODIFIERS
        return word.pos in _OPENS_A_SUBJECT or is_modifier or is_inflected or self._is_expletive(self._subject)

    def _is_in_order(self) -> bool:
        """Tell whether the question phrase can be the copula's subject: "Who is his widow?", "Which are cheap?"."""
        question = self._question
        if self._is_adverbial or not question.pattern or self._is_expletive(self._subject):
            return False
        has_noun = any(self._words[token].pos in NOUNS for token in question.noun)
        return question.pattern.expects == "person" or (
            has_noun and self._words[self._subject].pos not in _SURELY_OPENS_A_SUBJECT
        )

    def _rest_of_clause(self) -> range:
        """Return the tokens after the subject's first, up to where another clause starts."""
        words, later = self._words, range(self._subject + 1, self._end)
        starts = (
            i
            for i in later[:-1]
            if words[i].cue == pb.CUE_RELATIVE or (words[i].pos == "SCONJ" and words[i + 1].pos != "ADP")
        )
        return range(later.start, next(starts, self._end))

    def _main_verb(self) -> int | None:
        """Return the token at which the rest of the verb group starts, if there is one."""
        words, auxiliary = self._words, self._words[self._auxiliary]
        later = range(self._subject + 1, self._end)
        if self._form in self._rules.support:
            return self._bare_verb(later)
        if auxiliary.relation in _AUXILIARIES and auxiliary.head in later:
            return min(
                [
                    auxiliary.head,
                    *(i for i in self._tree.dependents(auxiliary.head, *_AUXILIARIES, "cop") if i in later),
                ]
            )
        verbs = [i for i in self._rest_of_clause() if words[i].pos in VERBS and words[i].relation not in _MODIFIERS]
        verbs = [
            i
            for i in verbs
            if words[i - 1].pos in _ENDS_A_SUBJECT or words[i - 1].pos == "ADJ" or self._is_negated(i - 1)
        ]
        if not self._is_copula:
            is_inverted = self._is_adverbial or self._question.noun or words[self._subject].pos == "PRON"
            return next(
                (i for i in verbs if words[i].form == words[i].key or (words[i].participle and is_inverted)), None
            )
        last = words[self._end - 1]
        if last.pos == "VERB" and last.relation not in ("acl:relcl", "ccomp", "advcl", "xcomp") and later:
            verbs.append(self._end - 1)  # "What are numbers that have no divisor called?"
        # After a bare "what is", a participle more often describes the subject: "What is the term used in law?"
        is_needed = self._is_adverbial or self._question.noun
        ends = (i for i in verbs if is_needed or i + 1 == self._end or self._stranded(i) in (i + 2, i + 3))
        return next((i for i in ends if words[i].participle or words[i].relation in ("acl", "root", "dep")), None)

    def _bare_verb(self, later: range) -> int | None:
        words, auxiliary = self._words, self._words[self._auxiliary]
        bare = [i for i in later if words[i].form == words[i].key and words[i].form.isalpha()]
        # Only after a bare "who" is "did" often the clause's own verb: "Who did the sign language?"
        may_guess = not self._question.pattern or self._question.pattern.expects != "person" or self._question.noun
        if (
            auxiliary.relation in _AUXILIARIES
            and auxiliary.head in bare
            and (may_guess or words[auxiliary.head].pos in VERBS)
        ):
            return auxiliary.head
        verbs = (
            i
            for i in bare
            if words[i].pos in VERBS and (words[i - 1].pos in _ENDS_A_SUBJECT or self._is_negated(i - 1))
        )
        if (verb := next(verbs, None)) or not may_guess:
            return verb
        # The verb was taken for something else. It is the subject's last noun, or the word after that.
        stop = next((i for i in later if words[i - 1].pos in NOUNS and words[i].pos not in (*NOUNS, "PART")), self._end)
        return next((i for i in (stop - 1, stop) if i in bare and words[i - 1].pos in (*NOUNS, "ADJ", "NUM")), None)

    def _before_adverbs(self, verb: int) -> int:
        while verb - 1 > self._subject and _is_adverb(self._words[verb - 1]):
            verb -= 1
        return verb

    def _after_subject(self, stranded: int) -> int:
        """Return the token after the subject of a copula."""
        words, subject, pattern = self._words, self._subject, self._question.pattern
        later = range(subject + 1, stranded - 1 if stranded else self._end)
        if self._is_expletive(subject) or (words[subject].relation in _SUBJECTS and words[subject].pos == "PRON"):
            return subject + 1
        if stranded and words[stranded - 2].pos == "ADJ":  # "What is the town famous for?"
            return self._before_adverbs(max(stranded - 2, later.start))
        if pattern and pattern.replaces_noun and not stranded and not self._is_adverbial:
            return self._end  # "What is the capital of Peru?"
        for token in later:
            is_second_phrase = words[token].pos == "DET" and words[token - 1].pos in (*NOUNS, "ADV")
            is_attribute = words[token].relation in _MODIFIERS and words[token].head > token
            is_adjective = words[token].pos == "ADJ" and not is_attribute and words[token - 1].pos in NOUNS
            is_complement = pattern and words[token].key in self._rules.complements.split()
            if is_second_phrase or is_adjective or is_complement:
                return self._before_adverbs(token)
        for token in (subject, *later):
            phrase = self._tree.subtree(token)
            if words[token].relation in _SUBJECTS and phrase[0] == subject and phrase[-1] + 1 in later:
                return phrase[-1] + 1
        if pattern:
            return max(later.stop, later.start)
        return next((i for i in reversed(later) if words[i].pos == "ADP"), max(self._end - 1, later.start))

    def _stranded(self, verb: int | None) -> int:
        """Return the token after a preposition that has no object, or 0."""
        words, last = self._words, self._end - 1
        if not self._question.pattern or (verb is None and self._rest_of_clause().stop < self._end):
            return 0
        is_particle = self._is_adverbial and words[last].relation == "compound:prt"  # "When did the war break out?"
        if words[last].pos in ("ADP", "SCONJ") and not is_particle and last > self._subject:
            return self._end
        for token in range((verb or self._subject) + 1, last):
            word, following = words[token], words[token + 1]
            has_object = word.relation in ("case", "mark", "advmod", "compound:prt") and following.pos != "SCONJ"
            if word.pos == "ADP" and (following.pos in ("ADP", "SCONJ") or following.form == ",") and not has_object:
                return token + 1
        return 0

    def _after_verb(self, verb: int) -> int:
        """Return where the object belongs: after the innermost verb that lacks one."""
        tree, words = self._tree, self._words
        if words[verb].relation in _AUXILIARIES and words[verb].head > verb:
            verb = words[verb].head
        while inner := [i for i in tree.dependents(verb, "xcomp", "ccomp") if i > verb and words[i].pos in VERBS]:
            lacks_subject = words[inner[0]].relation == "ccomp" and not tree.dependents(inner[0], *_SUBJECTS)
            if lacks_subject or any(i > inner[0] for i in tree.dependents(inner[0], "obj")):
                break
            verb = inner[0]
        attached = [tree.subtree(i)[-1] for i in tree.dependents(verb, "compound:prt", "obj", "iobj") if i > verb]
        return min(max([verb, *attached]) + 1, self._end)


def subject_first(question: ParsedQuestion, *, is_adverbial: bool) -> Clause | None:
    """Move the subject before the verb, for languages whose whole verb comes first in a question.

    Return None if the parse shows no subject after the verb.
    """
    tree, words, start = question.tree, question.tree.words, question.noun.stop
    verb = next((i for i in range(start, question.end) if words[i].pos == "VERB"), None)
    if (
        not question.grammar.verb_first
        or verb is None
        or any(word.pos == "VERB" for word in words[: question.question_word.start])
    ):
        return None
    subjects = [tree.subtree(token) for token in tree.dependents(verb, *_SUBJECTS[:2])]
    if len(subjects) != 1 or subjects[0][0] <= start:
        return None
    first, stop = subjects[0][0], min(subjects[0][-1] + 1, question.end)
    gap = question.end if is_adverbial or tree.dependents(verb, "ccomp", "xcomp") else max(stop, verb + 1)
    before = f"{question.quote(first, stop)} {question.quote(start, first)} {question.quote(stop, gap)}"
    return Clause(before, f" {question.quote(gap, question.end)}", is_stranded=False)


def conjugate(verb: str, conjugation: pb.Conjugation) -> str:
    """Inflect the bare `verb` by its irregular form, or else by the first rule of `conjugation` that fits."""
    irregular = dict(entry.split(":", 1) for entry in conjugation.irregular.split())
    for prefix in ("", *conjugation.prefixes.split()):
        if verb.startswith(prefix) and (form := irregular.get(verb.removeprefix(prefix))):
            return prefix + form
    for rule in conjugation.rules:
        pattern, _, rewrite = rule.rpartition(":")
        if re.search(pattern, verb):
            return re.sub(pattern, rewrite, verb, count=1)
    return verb


def _is_adverb(word: Word) -> bool:
    return word.pos == "ADV" or (word.cue == pb.CUE_NEGATION and word.pos == "PART")
