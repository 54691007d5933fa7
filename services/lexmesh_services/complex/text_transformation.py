"""The text transformation service."""

from collections.abc import Sequence

from lexmesh_dbs.acronyms import defined_acronyms
from lexmesh_dbs.keys import fold
from lexmesh_protos.v1 import parser_pb2
from lexmesh_protos.v1.transformation_pb2 import Options, TextRequest, TextResponse
from lexmesh_services import limits
from lexmesh_services.complex import roles
from lexmesh_services.complex.lookups import Lookups
from lexmesh_services.complex.polarity import ASSERTED, polarities
from lexmesh_services.complex.tree import Tree, Word
from lexmesh_services.contracts import LEMMATIZER, PARSER, Caller, Service


class TextTransformation(Service):
    def handle(self, request: TextRequest) -> TextResponse:
        limits.check_texts(request.texts)
        lookups = Lookups(self.setup.mesh, request.options)
        trees = transform(self.setup.mesh, request.options, lookups, request.texts)
        return TextResponse(trees=trees, degraded=lookups.degraded)


def transform(mesh: Caller, options: Options, lookups: Lookups, texts: Sequence[str]) -> list[parser_pb2.Tree]:
    """Parse `texts`, each distinct one once, and add what the parser does not give."""
    distinct = list(dict.fromkeys(texts))
    messages = mesh.call(PARSER, parser_pb2.ParseRequest(language=options.language, texts=distinct)).trees
    trees = [Tree.read(message) for message in messages]
    lemmas = lookups.ask(LEMMATIZER, ((w.form, w.pos) for tree in trees for w in tree.words if _may_be_inflected(w)))
    known = {query: [fact.value for fact in facts if fact.score] for query, facts in lemmas.items()}

    for message, tree in zip(messages, trees, strict=True):
        for index, (word, polarity) in enumerate(zip(tree.words, polarities(tree), strict=True)):
            if polarity != ASSERTED or word.negated:
                message.tokens[index].negated, message.tokens[index].uncertain = polarity
            # The parser's lemma stands unless the lemmatizer knows the word and has never heard of that one.
            if (choices := known.get((word.form, word.pos))) and word.key not in map(fold, choices):
                message.tokens[index].lemma = choices[0]
        for head, role, dependent in roles.edges(tree):
            message.edges.add(head=head, role=role, dependent=dependent)
        for acronym, meaning in dict.fromkeys(defined_acronyms(tree.text)):
            message.definitions.add(acronym=acronym, meaning=meaning)
    by_text = dict(zip(distinct, messages, strict=True))
    return [by_text[text] for text in texts]


def _may_be_inflected(word: Word) -> bool:
    """Parsers guess the lemmas of regular forms from their endings. Irregular ones they look up."""
    return not word.stop and (word.pos == "VERB" or word.plural) and fold(word.form)[:3] == word.key[:3]
