"""Server reflection that also finds a method by its name, as `grpcurl describe` asks it to."""

from collections.abc import Iterable
from typing import Any

import grpc
from google.protobuf import descriptor_pool
from grpc_reflection.v1alpha import reflection


class _Pool:
    """The default descriptor pool, extended to find methods, which its symbol search skips."""

    def __getattr__(self, name: str) -> Any:
        return getattr(descriptor_pool.Default(), name)

    def FindFileContainingSymbol(self, symbol: str) -> Any:
        try:
            return self.FindMethodByName(symbol).containing_service.file
        except KeyError:
            return descriptor_pool.Default().FindFileContainingSymbol(symbol)


def enable_reflection(services: Iterable[str], server: grpc.Server) -> None:
    reflection.enable_server_reflection([*services, reflection.SERVICE_NAME], server, _Pool())
