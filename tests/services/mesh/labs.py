"""Members of a mesh, each with a home of its own. Outside namespaces they use no mDNS, which would leave loopback."""

import json
import os
from contextlib import ExitStack, contextmanager
from unittest import mock

import pytest

from lexmesh import Client
from lexmesh.nodes import serving
from lexmesh.settings import Settings
from lexmesh_dbs.store_set import StoreSet
from lexmesh_services.judges.models import SHIPPED
from lexmesh_services.mesh.security import admin
from lexmesh_services.mesh.security.membership import Membership
from support import address_of, lexmesh, server_process

MESH = "lab"


class Lab:
    def __init__(self, home):
        self.home = home
        self.env = os.environ | {"LEXMESH_HOME": str(home)}

    @classmethod
    def found(cls, home):
        lab = cls(home)
        with lab.at_home():
            admin.init(MESH, home.name)
        return lab

    @contextmanager
    def at_home(self):
        # Only the one value changes. Adding or removing variables, as patch.dict does, crashes gRPC's getenv.
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("LEXMESH_HOME", str(self.home))
            yield

    def membership(self):
        with self.at_home():
            return Membership.of(MESH)

    def invite(self, name, **options):
        guest, file = Lab(self.home.with_name(name)), self.home.with_name(f"{name}.invitation")
        file.unlink(missing_ok=True)
        admin.invite(self.membership(), name, file, **options)
        with guest.at_home():
            admin.join(file)
        return guest

    def run(self, *arguments, **options):
        return lexmesh(*arguments, env=self.env, **options)

    def add(self, kind, name, *rows):
        self.home.mkdir(exist_ok=True)
        (self.home / name).write_text("".join("\t".join(row) + "\n" for row in rows))
        with self.at_home(), Client() as client:
            return client.import_resource(kind, self.home / name, replace=True)

    def train_differently(self):
        """Give this lab a rules judge whose verdicts differ from the shipped one's."""
        stored = json.loads((SHIPPED / "rules-en.json").read_text())
        stored["model"] = json.loads(json.dumps(stored["model"]), parse_float=lambda number: float(number) * 0.9)
        (self.home / "judges").mkdir(exist_ok=True)
        (self.home / "judges" / "rules-en.json").write_text(json.dumps(stored))

    @contextmanager
    def serve(self, *services, peer=None, **options):
        settings = Settings(mesh=MESH, mdns=False, peer=[peer.address] if peer else [], judge="rules")
        open_shelf = StoreSet.__init__

        def open_here(shelf, *arguments):
            """Servers of several labs share this process, and so its LEXMESH_HOME."""
            open_shelf(shelf, *arguments)
            folder = shelf.folder()
            shelf.folder = lambda: folder

        with ExitStack() as stack:
            with self.at_home(), mock.patch.object(StoreSet, "__init__", open_here):
                server = stack.enter_context(serving(settings, services, **options))
            yield server

    @contextmanager
    def serve_apart(self, *services, peer):
        """A server in a process of its own, which reads its own home at every call."""
        options = ("--mesh", MESH, "--no-mdns", "--judge", "rules", "--peer", peer.address)
        with server_process(*services, *options, env=self.env) as process:
            yield address_of(process)

    def client(self, *peers, **settings):
        addresses = [getattr(peer, "address", peer) for peer in peers]
        with self.at_home():
            return Client(mesh=MESH, mdns=False, peer=addresses, **{"judge": "rules"} | settings)


def crash(server):
    """End an in-process server without a word to anyone."""
    server.peers.close()
    server.peers.leave = lambda: None
    server._server.stop(0).wait()


def meanings(client, acronym):
    return {fact.value: fact.source for fact in client.lookup("acronym", acronym)}
