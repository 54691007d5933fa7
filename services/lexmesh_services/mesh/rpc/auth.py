"""A server's side of mutual TLS."""

import functools
import logging
from collections.abc import Callable, Mapping
from typing import Any

import grpc

from lexmesh_core.contracts import EXCHANGE, GREET
from lexmesh_core.errors import MembershipError
from lexmesh_services.mesh.rpc import status
from lexmesh_services.mesh.security.membership import Membership
from lexmesh_services.runtime import logs

# A member invited after this server's list was signed brings the newer list through these.
_OPEN_TO_NEWCOMERS = (GREET.path, EXCHANGE.path)
_CALL_KINDS = ("unary_unary", "unary_stream", "stream_unary", "stream_stream")


def server_credentials(membership: Membership) -> grpc.ServerCredentials:
    """Return TLS credentials that require a client certificate from the mesh's authority.

    A renewed server certificate is presented without a restart.
    """
    presented = membership.me.certificate

    def configuration() -> grpc.ServerCertificateConfiguration:
        return grpc.ssl_server_certificate_configuration([(membership.key, presented)], membership.authority)

    def renewed() -> grpc.ServerCertificateConfiguration | None:
        nonlocal presented
        membership.refresh()
        if presented == membership.me.certificate:
            return None
        presented = membership.me.certificate
        return configuration()

    return grpc.dynamic_ssl_server_credentials(configuration(), renewed, require_client_authentication=True)  # type: ignore[arg-type]


def caller_id(context: grpc.ServicerContext) -> str:
    """Return the id of the member whose certificate authenticated the call."""
    properties: Mapping[str, Any] = context.auth_context()
    return str(properties["x509_common_name"][0].decode())


class MemberInterceptor(grpc.ServerInterceptor):
    """Checks the member list at every call, since a connection can outlive its caller's membership."""

    def __init__(self, membership: Membership) -> None:
        self._membership = membership

    def intercept_service(self, continuation: Callable[[Any], Any], handler_call_details: Any) -> Any:
        handler = continuation(handler_call_details)
        if handler is None:
            return None
        kind = next(kind for kind in _CALL_KINDS if getattr(handler, kind))
        behaviour = getattr(handler, kind)

        @functools.wraps(behaviour)
        def guarded(request: Any, context: grpc.ServicerContext, *rest: Any) -> Any:
            self._membership.refresh()
            self._check(context, handler_call_details.method)
            response = behaviour(request, context, *rest)
            self._check(context, handler_call_details.method)  # The work may have taken minutes.
            return response

        return handler._replace(**{kind: guarded})

    def _check(self, context: grpc.ServicerContext, method: str) -> None:
        membership, member = self._membership, caller_id(context)
        is_bootstrap = "x509_subject_alternative_name" not in context.auth_context()
        if method in _OPEN_TO_NEWCOMERS and not (is_bootstrap or membership.is_revoked(member)):
            return
        try:
            membership.check(member)
            if is_bootstrap and method != GREET.path:
                raise MembershipError("That certificate only fetches the member list. Pass member.crt.")
        except MembershipError as error:
            logs.event(logging.WARNING, "caller refused", member=membership.name_of(member) or member)
            status.abort(context, error)
