"""A server with its HTTP side, in this process and on loopback."""

from contextlib import closing, contextmanager
from types import SimpleNamespace

import httpx2

from lexmesh.nodes import serving
from lexmesh.settings import Settings
from lexmesh.web.site import Site
from lexmesh.web.tokens import sign_in_url
from support import mesh_name


@contextmanager
def running_site(*services, timeout=600.0, verify=True, mesh=None, more_languages=(), http_port=0, **options):
    settings = Settings(mesh=mesh or mesh_name(), mdns=False, judge="rules", timeout=timeout, cache=False)
    with (
        closing(Site("127.0.0.1", http_port, **options)) as site,
        serving(settings, services, more_languages=more_languages) as server,
        site.serving(server, settings),
        httpx2.Client(base_url=site.url, timeout=120, trust_env=False, verify=verify, auth=("me", site.token)) as http,
    ):
        yield SimpleNamespace(
            url=site.url,
            token=site.token,
            console=sign_in_url(site.url, site.token),
            server=server,
            mesh=settings.mesh,
            http=http,
        )


def neighbour(site, *services):
    """Another server of the site's mesh."""
    return serving(Settings(mesh=site.mesh, mdns=False, peer=[site.server.address], judge="rules"), services)
