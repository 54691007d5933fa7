"""The one place where errors become gRPC status codes, and status codes errors again."""

from typing import NoReturn

import grpc

from lexmesh_dbs.errors import DeadlineError, InputError, LexmeshError, OverloadedError, UnavailableError

# Marks a status that a service gave on purpose. Without it, UNAVAILABLE means that the server is gone.
_DELIBERATE = ("lexmesh-error", "1")

_CODES: dict[type[LexmeshError], grpc.StatusCode] = {
    InputError: grpc.StatusCode.INVALID_ARGUMENT,
    UnavailableError: grpc.StatusCode.UNAVAILABLE,
    OverloadedError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    DeadlineError: grpc.StatusCode.DEADLINE_EXCEEDED,
}
_ERRORS = {code: error for error, code in _CODES.items()}
_MOST_DETAIL_CHARACTERS = 800  # Details travel in a header, whose size gRPC limits.


def abort(context: grpc.ServicerContext, error: LexmeshError) -> NoReturn:
    context.set_trailing_metadata((_DELIBERATE,))
    context.abort(_CODES.get(type(error), grpc.StatusCode.INTERNAL), str(error)[:_MOST_DETAIL_CHARACTERS])


def _is_deliberate(error: grpc.RpcError) -> bool:
    return _DELIBERATE in [tuple(item) for item in error.trailing_metadata() or ()]  # type: ignore[arg-type]


def is_unreachable(error: grpc.RpcError) -> bool:
    """True if another server might answer where this one did not."""
    gone = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.UNIMPLEMENTED, grpc.StatusCode.CANCELLED)
    return error.code() in gone and not _is_deliberate(error)


def to_error(error: grpc.RpcError, service: str, address: str) -> LexmeshError:
    kind = _ERRORS.get(error.code(), LexmeshError)
    if _is_deliberate(error):
        return kind(error.details())
    if kind is DeadlineError:
        return kind(f"The {service} service at {address} did not answer in time. Send less, or raise --timeout.")
    return kind(f"The {service} service at {address} failed: {error.details()}")
