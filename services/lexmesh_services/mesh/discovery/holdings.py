"""The lookup resources that members have given a mesh, which outlive their servers.

Every process keeps the same records, and two sets of them merge in any order to the same result.
"""

import hashlib
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from lexmesh_core.contracts import LOOKUPS
from lexmesh_dbs.importers.removals import removed_at
from lexmesh_protos.v1.mesh_pb2 import Holding
from lexmesh_protos.v1.node_pb2 import DescribeResponse as Description
from lexmesh_protos.v1.node_pb2 import ResourceDescription

_LOOKUP_NAMES = {contract.name for contract in LOOKUPS}


class ResourceKey(NamedTuple):
    """The identity of a resource, which all its versions and copies share."""

    imported: bool
    name: str
    id: str

    @classmethod
    def of(cls, resource: ResourceDescription) -> "ResourceKey":
        return cls(resource.imported, resource.name, resource.id)


_Key = tuple[str, str, str, ResourceKey]  # With the member, the language and the service.


class Holdings:
    """The newest record of each holding. A withdrawn one is kept, so that an older record cannot bring it back."""

    def __init__(self) -> None:
        self._records: dict[_Key, Holding] = {}
        self._served: dict[_Key, str] | None = None  # The versions that this process last offered.
        self.digest = hashlib.sha256().digest()
        self.revisions_made = 0  # By this process.

    def records(self) -> list[Holding]:
        """Return every record, the withdrawn ones too."""
        return list(self._records.values())

    def current(self) -> list[Holding]:
        """Return the holdings that are not withdrawn."""
        return [holding for holding in self._records.values() if not holding.withdrawn]

    def merge(self, holdings: Iterable[Holding]) -> None:
        """Keep those of `holdings` that are newer than the known records."""
        newer: dict[_Key, Holding] = {}
        for holding in holdings:
            key = holding_key(holding)
            if (known := newer.get(key) or self._records.get(key)) is None or _order(holding) > _order(known):
                newer[key] = Holding.FromString(holding.SerializeToString())
        if newer:
            self._records = self._records | newer  # Replaced, never changed, since other threads read it.
            self.digest = hashlib.sha256(
                repr(sorted((key, _order(record)) for key, record in self._records.items())).encode()
            ).digest()

    def record_served(self, member: str, description: Description, home: Path) -> None:
        """Record what this process serves, and withdraw what its owner has taken away from it.

        An import that is gone although nobody removed it from `home` stays on record, and so is missed.
        """
        offers = {holding_key(holding): holding for holding in offered_by(member, description)}
        if self._served is None:  # A plug-in may have been uninstalled while the server was down.
            services = {(member, service.language, service.name) for service in description.services}
            self._served = {key: "" for key in self._records if key[:3] in services and not key[3].imported}
        gone = (self._records[key] for key in self._served.keys() - offers.keys())
        self.withdraw(holding for holding in gone if not holding.resource.imported or _removed_at(home, holding))
        self._revise(
            offer
            for key, offer in offers.items()
            if self._served.get(key) != offer.resource.version or self._records[key].withdrawn
        )
        self._served = {key: offer.resource.version for key, offer in offers.items()}

    def record_removals(self, member: str, home: Path) -> None:
        """Withdraw the imports that `member` has removed from `home` since they were last recorded as served."""
        self.withdraw(
            holding
            for holding in self.current()
            if holding.member == member and holding.resource.imported and holding.revision <= _removed_at(home, holding)
        )

    def withdraw(self, holdings: Iterable[Holding]) -> None:
        """Stop missing `holdings`. A server that still has one records it again."""
        self._revise((holding for holding in holdings if not holding.withdrawn), withdrawn=True)

    def _revise(self, holdings: Iterable[Holding], *, withdrawn: bool = False) -> None:
        revised = [Holding.FromString(holding.SerializeToString()) for holding in holdings]
        for holding in revised:
            known = self._records.get(holding_key(holding), Holding())
            holding.revision, holding.withdrawn = max(time.time_ns() // 10**6, known.revision + 1), withdrawn
        self.merge(revised)
        self.revisions_made += len(revised)


def offered_by(member: str, node: Description) -> Iterator[Holding]:
    """Yield a holding for each lookup resource of a server."""
    for service in node.services:
        for resource in service.resources if service.name in _LOOKUP_NAMES else ():
            yield Holding(
                member=member,
                language=service.language,
                service=service.name,
                resource=resource,
                addresses=node.addresses,
            )


def holding_key(holding: Holding) -> _Key:
    """Return what the records of one holding share."""
    return holding.member, holding.language, holding.service, ResourceKey.of(holding.resource)


def _removed_at(home: Path, holding: Holding) -> int:
    return removed_at(home, holding.language, holding.resource.name, holding.resource.id, holding.service)


def _order(holding: Holding) -> tuple[int, bool, str]:
    return holding.revision, not holding.withdrawn, holding.resource.version
