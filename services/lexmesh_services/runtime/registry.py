"""Every service by name. A service's code is imported only by the process that runs it."""

import pkgutil
from typing import Any

from lexmesh_core import contracts
from lexmesh_core.contracts import Contract
from lexmesh_core.errors import InputError
from lexmesh_services.service import Service, ServiceConfig

_CLASSES: dict[Contract[Any, Any], str] = {
    contracts.PARSER: "basic.parser.service:Parser",
    contracts.LEMMATIZER: "basic.lemmatizer:Lemmatizer",
    contracts.SYNONYMS: "basic.synonyms:Synonyms",
    contracts.ANTONYMS: "basic.antonyms:Antonyms",
    contracts.PARAPHRASES: "basic.paraphrases:Paraphrases",
    contracts.ACRONYMS: "basic.acronyms:Acronyms",
    contracts.BACKGROUND: "basic.background:Background",
    contracts.VERBNET: "basic.verbnet:VerbNet",
    contracts.NEURAL: "basic.neural.service:Neural",
    contracts.TEXT_TRANSFORMATION: "complex.text_transformation:TextTransformation",
    contracts.HYPOTHESIS_TRANSFORMATION: "complex.hypothesis_transformation:HypothesisTransformation",
    contracts.FITNESS: "complex.fitness:GlobalFitness",
    contracts.ENTAILMENT: "complex.entailment:Entailment",
    contracts.ANSWERS: "complex.answers.service:Answers",
    contracts.CHECK: "complex.check.service:Check",
}

CONTRACTS = {contract.name: contract for contract in _CLASSES}


def contract_named(name: str) -> Contract[Any, Any]:
    """Return the contract of the service `name`, or raise an error that lists the services."""
    if name not in CONTRACTS:
        raise InputError(f"There is no service called {name!r}. The services are: {', '.join(CONTRACTS)}.")
    return CONTRACTS[name]


def start_service(contract: Contract[Any, Any], config: ServiceConfig) -> Service:
    """Import the class that implements `contract`, and return a new instance."""
    service: Service = pkgutil.resolve_name(f"lexmesh_services.{_CLASSES[contract]}")(config)
    return service
