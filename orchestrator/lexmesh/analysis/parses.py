"""What `parse` returns, and its form in CoNLL-U."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from lexmesh.results import Result, Span
from lexmesh_protos.v1 import parser_pb2 as pb


@dataclass(frozen=True)
class Token(Result):
    """A word or a punctuation mark, at characters `start` to `end` of the text. The names are CoNLL-U's."""

    id: int  # From 1 in each sentence.
    form: str
    lemma: str
    upos: str
    feats: dict[str, str]
    head: int  # The id of its head, or 0 for the root.
    deprel: str
    start: int
    end: int
    space_after: bool
    entity: str | None  # For a word of a name, such as "B-person" on the first and "I-person" on the rest.
    negated: bool  # The text denies what it states.
    uncertain: bool  # The text leaves that open.

    def to_conllu(self) -> str:
        misc = {
            "NER": self.entity,
            "Negated": self.negated and "Yes",
            "SpaceAfter": not self.space_after and "No",
            "TokenRange": f"{self.start}:{self.end}",
            "Uncertain": self.uncertain and "Yes",
        }
        feats, notes = ("|".join(f"{k}={value}" for k, value in pairs.items() if value) for pairs in (self.feats, misc))
        columns = (self.id, self.form, self.lemma, self.upos, "", feats, self.head, self.deprel, "", notes)
        return "\t".join(str(column) or "_" for column in columns)


@dataclass(frozen=True)
class Sentence(Span):
    tokens: list[Token]


@dataclass(frozen=True)
class Parse(Result):
    """The dependency tree of each sentence of a text, as the judges see it."""

    sentences: list[Sentence]
    degraded: list[str]

    def to_conllu(self) -> str:
        """Return the sentences in CoNLL-U, the format of Universal Dependencies."""
        lines = []
        for number, sentence in enumerate(self.sentences, 1):
            # The format wants the very tokens on one line, and the text as given may wrap or hold Markdown.
            text = "".join(token.form + " " * token.space_after for token in sentence.tokens).rstrip()
            lines += [f"# sent_id = {number}", f"# text = {text}", *map(Token.to_conllu, sentence.tokens), ""]
        return "".join(f"{line}\n" for line in lines)

    @classmethod
    def read(cls, tree: pb.Tree, degraded: Sequence[str]) -> "Parse":
        entities = {
            at: f"{'B' if at == entity.start else 'I'}-{entity.kind}"
            for entity in tree.entities
            for at in range(entity.start, entity.end)
        }
        text, sentences = tree.text, []
        for first, stop in itertools.pairwise([*tree.sentence_starts, len(tree.tokens)]):
            tokens = [_token(text, tree.tokens[at], at, first, entities.get(at)) for at in range(first, stop)]
            start, end = tokens[0].start, tokens[-1].end
            sentences.append(Sentence(start, end, text[start:end], tokens))
        return cls(sentences, list(degraded))


def _token(text: str, token: pb.Token, index: int, first: int, entity: str | None) -> Token:
    """Convert the token at `index` of the tree, whose sentence starts at the index `first`."""
    is_root = token.head == index
    feats = {"Number": token.plural and "Plur", "Tense": token.past and "Past", "VerbForm": token.participle and "Part"}
    return Token(
        id=index - first + 1,
        form=token.form or text[token.start : token.end],
        lemma=token.lemma,
        upos=token.pos,
        feats={name: value for name, value in feats.items() if value},
        head=0 if is_root else token.head - first + 1,
        deprel="root" if is_root else token.relation,
        start=token.start,
        end=token.end,
        space_after=not token.joined,
        entity=entity,
        negated=token.negated,
        uncertain=token.uncertain,
    )
