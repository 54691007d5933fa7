"""Every service by name. A service's code is imported only by the process that runs it."""

import pkgutil
from typing import Any

from lexmesh_dbs.errors import InputError
from lexmesh_services import contracts
from lexmesh_services.contracts import Contract, Service, Setup

_CLASSES: dict[Contract[Any, Any], str] = {
    contracts.PARSER: "basic.parser.service:Parser",
    contracts.LEMMATIZER: "basic.lemmatizer:Lemmatizer",
    contracts.SYNONYMS: "basic.synonyms:Synonyms",
    contracts.ANTONYMS: "basic.antonyms:Antonyms",
    contracts.PARAPHRASES: "basic.paraphrases:Paraphrases",
    contracts.ACRONYMS: "basic.acronyms:Acronyms",
    contracts.BACKGROUND: "basic.background:Background",
    contracts.VERBNET: "basic.verbnet:VerbNet",
    contracts.NEURAL: "basic.neural:Neural",
    contracts.TEXT_TRANSFORMATION: "complex.text_transformation:TextTransformation",
    contracts.HYPOTHESIS_TRANSFORMATION: "complex.hypothesis_transformation:HypothesisTransformation",
    contracts.FITNESS: "complex.global_fitness:GlobalFitness",
    contracts.ENTAILMENT: "complex.entailment:Entailment",
    contracts.ANSWERS: "complex.answers.service:Answers",
}

CONTRACTS = {contract.name: contract for contract in _CLASSES}


def contract_named(name: str) -> Contract[Any, Any]:
    if name not in CONTRACTS:
        raise InputError(f"There is no service called {name!r}. The services are: {', '.join(CONTRACTS)}.")
    return CONTRACTS[name]


def start_service(contract: Contract[Any, Any], setup: Setup) -> Service:
    service: Service = pkgutil.resolve_name(f"lexmesh_services.{_CLASSES[contract]}")(setup)
    return service
