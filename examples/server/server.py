"""A judge and a resource served by a program of one's own; see docs/plugins.md.

It uses only gRPC and the messages that protoc makes from the contracts, so it ports to any language that has both.

    python server.py CREDENTIALS_FOLDER MESH [PORT]
"""

import secrets
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from cryptography import x509

from lexmesh_protos.v1 import entailment_pb2, lookup_pb2, mesh_pb2, node_pb2

INSTRUMENTS = {"coplams": "Cold Plasma Mass Spectrometer"}
RUN_ID = secrets.token_hex(8)


def quotes(text, hypothesis):
    return hypothesis.casefold().rstrip(".") in text.casefold()


def entail(request):
    """A judge that accepts only what the text says word for word."""
    response = entailment_pb2.EntailResponse()
    for pair in request.pairs:
        is_quoted = quotes(pair.text, pair.hypothesis)
        label = entailment_pb2.ENTAILMENT if is_quoted else entailment_pb2.UNKNOWN
        verdict = response.verdicts.add(id=pair.id, judge="quotation", label=label, confidence=1)
        verdict.probabilities.entailment, verdict.probabilities.unknown = is_quoted, not is_quoted
        reason = f"The text {'quotes' if is_quoted else 'does not quote'} the hypothesis."
        verdict.rules.add(rule="quotation", label=label, reason=reason, decisive=True)
        if request.four_way:
            if_quoted = "RELATION_BIDIRECTIONAL" if quotes(pair.hypothesis, pair.text) else "RELATION_FORWARD"
            verdict.relation = if_quoted if is_quoted else "RELATION_INDEPENDENCE"
    return response


def look_up(request):
    response = lookup_pb2.LookupResponse()
    for query in request.queries:
        facts = response.results.add().facts
        if meaning := INSTRUMENTS.get(query.term.casefold()):
            facts.add(term=query.term, relation="stands_for", value=meaning, score=1, source="the lab", imported=True)
    return response


def method(answer, request_type):
    return grpc.unary_unary_rpc_method_handler(
        lambda request, context: answer(request), request_type.FromString, lambda reply: reply.SerializeToString()
    )


def main(folder, mesh, port="0"):
    authority, certificate, key = (
        Path(folder, name).read_bytes() for name in ("authority.crt", "member.crt", "member.key")
    )
    (member,) = x509.load_pem_x509_certificate(certificate).subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    greeting = mesh_pb2.GreetResponse(mesh=mesh, member=member.value)
    gossip = mesh_pb2.Gossip(sender=node_pb2.DescribeResponse(id=RUN_ID))
    services = {
        # A caller sends no text until a server has said which member it is.
        "Mesh": {
            "Greet": method(lambda _: greeting, mesh_pb2.GreetRequest),
            "Exchange": method(lambda _: gossip, mesh_pb2.Gossip),
        },
        "Entailment": {"Entail": method(entail, entailment_pb2.EntailRequest)},
        "Acronyms": {"Lookup": method(look_up, lookup_pb2.LookupRequest)},
    }
    server = grpc.server(
        ThreadPoolExecutor(4),
        [grpc.method_handlers_generic_handler(f"lexmesh.v1.{name}", methods) for name, methods in services.items()],
        # Callers ping every second, to notice a frozen server.
        options=[
            ("grpc.keepalive_permit_without_calls", 1),
            ("grpc.http2.max_ping_strikes", 0),
            ("grpc.so_reuseport", 0),
        ],
    )
    credentials = grpc.ssl_server_credentials([(key, certificate)], authority, require_client_auth=True)
    bound = server.add_secure_port(f"127.0.0.1:{port}", credentials)
    server.start()
    print(f"127.0.0.1:{bound}", flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    main(*sys.argv[1:])
