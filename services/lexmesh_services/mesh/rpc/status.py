"""The one place where errors become gRPC status codes, and status codes errors again."""

from typing import NoReturn

import grpc

from lexmesh_core.errors import (
    DeadlineError,
    InputError,
    LexmeshError,
    MembershipError,
    OverloadedError,
    UnavailableError,
)

# Marks a status that a service gave on purpose. Without it, UNAVAILABLE means that the server is gone.
_DELIBERATE = ("lexmesh-error", "1")

_CODES: dict[type[LexmeshError], grpc.StatusCode] = {
    InputError: grpc.StatusCode.INVALID_ARGUMENT,
    UnavailableError: grpc.StatusCode.UNAVAILABLE,
    MembershipError: grpc.StatusCode.PERMISSION_DENIED,
    OverloadedError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    DeadlineError: grpc.StatusCode.DEADLINE_EXCEEDED,
}
_ERRORS = {code: error for error, code in _CODES.items()}
_MAX_DETAIL_CHARACTERS = 800  # Details travel in a header, whose size gRPC limits.
_UNREACHABLE_CODES = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.UNIMPLEMENTED, grpc.StatusCode.CANCELLED)


class UnreachableError(UnavailableError):
    """One server did not answer, and another might."""


class StoppingError(UnavailableError):
    """This server gave a call up because it is stopping."""


def code_of(error: Exception) -> grpc.StatusCode:
    """Return the gRPC status code for `error`, or INTERNAL if its type has none."""
    return next((code for kind, code in _CODES.items() if isinstance(error, kind)), grpc.StatusCode.INTERNAL)


def abort(context: grpc.ServicerContext, error: LexmeshError) -> NoReturn:
    """End the call with the code and message of `error`, marked as deliberate unless a replica should take it."""
    if not isinstance(error, StoppingError):
        context.set_trailing_metadata((_DELIBERATE,))
    context.abort(code_of(error), str(error)[:_MAX_DETAIL_CHARACTERS])


def _is_deliberate(error: grpc.RpcError) -> bool:
    return _DELIBERATE in [tuple(item) for item in error.trailing_metadata() or ()]  # type: ignore[arg-type]


def to_error(error: grpc.RpcError, service: str, address: str) -> LexmeshError:
    """Return the lexmesh error that stands for a failed call to `service` at `address`."""
    kind = _ERRORS.get(error.code(), LexmeshError)
    if _is_deliberate(error):
        return kind(error.details())
    if error.code() in _UNREACHABLE_CODES:
        return UnreachableError(_unreachable_message(error.details() or "", address))
    if kind is DeadlineError:
        return kind(f"The {service} service at {address} did not answer in time. Send less, or raise --timeout.")
    return kind(f"The {service} service at {address} failed: {error.details()}")


def _unreachable_message(details: str, address: str) -> str:
    """Return a message that says why a connection failed.

    gRPC gives every failure to connect one code, and tells them apart only in words.
    """
    if "certificate has expired" in details:
        return (
            f"The certificate of {address} has expired. To renew it, have the admin run "
            "`lexmesh mesh invite --replace` for that member, who passes the new file to `lexmesh mesh join`."
        )
    if "CERTIFICATE_VERIFY_FAILED" in details or "WRONG_VERSION_NUMBER" in details:
        return f"{address} did not prove that it is in this mesh. Check --mesh, and that it is not --plaintext."
    return f"{address} does not answer."
