"""The text transformation service."""

import re
from collections.abc import Iterator, Sequence

from lexmesh_core import limits
from lexmesh_core.contracts import LEMMATIZER, PARSER, Caller
from lexmesh_core.lookups import Lookups
from lexmesh_dbs.acronyms import defined_acronyms, is_acronym, is_caseless, is_contraction
from lexmesh_dbs.normalize import fold
from lexmesh_protos.v1 import parser_pb2
from lexmesh_protos.v1.transformation_pb2 import Options, TextRequest, TextResponse
from lexmesh_services.nlp import roles
from lexmesh_services.nlp.scope.polarity import ASSERTED, polarities
from lexmesh_services.nlp.tree import Tree, Word
from lexmesh_services.service import Service

MIN_LEXICALISED_SCORE = 0.1  # How common a plural must be as a word of its own, against its singular.

_SHORT_FORM = re.compile(r"\s?[(（](\w+)[)）]")


class TextTransformation(Service):
    """Parses texts, and adds lemmas, polarity, semantic roles and acronym definitions to the trees."""

    def handle(self, request: TextRequest) -> TextResponse:
        limits.check_texts(request.texts)
        lookups = Lookups(self.config.mesh, request.options)
        trees = transform(self.config.mesh, request.options, lookups, request.texts)
        return TextResponse(trees=trees, degraded=lookups.degraded)


def transform(mesh: Caller, options: Options, lookups: Lookups, texts: Sequence[str]) -> list[parser_pb2.Tree]:
    """Parse `texts`, each distinct one once, and add what the parser does not give."""
    distinct = list(dict.fromkeys(texts))
    messages = mesh.call(PARSER, parser_pb2.ParseRequest(language=options.language, texts=distinct)).trees
    trees = [Tree.read(message) for message in messages]
    inflected = ((word.form, word.pos) for tree in trees for word in tree.words if _may_be_inflected(word))
    lemmas = lookups.ask(LEMMATIZER, inflected, language=options.language)
    known = {query: [fact.value for fact in facts if fact.score] for query, facts in lemmas.items()}
    scores_as_lemma = {
        query: max((fact.score for fact in facts if fold(fact.value) == fold(query[0])), default=0)
        for query, facts in lemmas.items()
    }

    for message, tree in zip(messages, trees, strict=True):
        for index, (word, polarity) in enumerate(zip(tree.words, polarities(tree), strict=True)):
            if polarity != ASSERTED or word.negated:
                message.tokens[index].negated, message.tokens[index].uncertain = polarity
            # The parser's lemma stands unless the lemmatizer knows the word and has never heard of that one.
            # An acronym's lemma also keeps its capitals.
            choices = known.get((word.form, word.pos))
            if choices and (word.key not in map(fold, choices) or is_acronym(choices[0])):
                message.tokens[index].lemma = choices[0]
            if word.plural and word.key != fold(word.form) and not tree.dependents(index, "nummod"):
                score = scores_as_lemma.get((word.form, word.pos), 0)
                message.tokens[index].lexicalised = score >= MIN_LEXICALISED_SCORE
        for head, role, dependent in roles.edges(tree):
            message.edges.add(head=head, role=role, dependent=dependent)
        for acronym, meaning in dict.fromkeys([*defined_acronyms(tree.text), *_defined_without_spaces(tree)]):
            message.definitions.add(acronym=acronym, meaning=meaning)
    by_text = dict(zip(distinct, messages, strict=True))
    return [by_text[text] for text in texts]


def _defined_without_spaces(tree: Tree) -> Iterator[tuple[str, str]]:
    """Yield each short form that a text in a caseless script defines, with the name that it stands for.

    Where neither spaces nor capitals show where a name starts, the parser's entities do.
    """
    for entity in () if tree.text.isascii() else tree.entities:
        name = tree.quote(entity.tokens)
        short = _SHORT_FORM.match(tree.text, tree.words[entity.tokens[-1]].end)
        if short and is_caseless(name) and (is_acronym(short[1]) or is_contraction(short[1], name)):
            yield short[1], name


def _may_be_inflected(word: Word) -> bool:
    """Tell whether the lemmatizer should check the parser's lemma for `word`.

    Parsers guess the lemmas of regular forms from their endings. Irregular ones they look up.
    """
    is_passed_over = word.pos == "NOUN" and word.lemma.istitle()  # For its capital, by some parsers.
    is_unparsed = word.pos == "X" and word.relation in ("root", "dep")
    may_inflect = word.pos == "VERB" or word.plural or is_passed_over or is_unparsed
    is_regular = may_inflect and fold(word.form)[:3] == word.key[:3]
    return not word.stop and (is_regular or (is_acronym(word.form) and word.form[-1].islower()))
