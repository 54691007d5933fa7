"""What must hold between the files in deploy/, which no test can start."""

import re

import pytest

from support import ROOT


@pytest.mark.parametrize("name", ["compose.yaml", "kubernetes/lexmesh.yaml", "lexmesh@.service"])
def test_every_server_has_a_grace_that_ends_before_it_is_killed(name):
    text = (ROOT / "deploy" / name).read_text()
    graces = [re.search(r"--grace[= ](\d+)", line) for line in text.splitlines() if "--port" in line]
    (killed_after,) = re.findall(r"(?:stop_grace_period: |terminationGracePeriodSeconds: |TimeoutStopSec=)(\d+)", text)
    assert graces and all(grace and int(grace[1]) < int(killed_after) for grace in graces)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("compose.yaml", ["init: true", "restart: unless-stopped"]),
        ("kubernetes/lexmesh.yaml", ["shareProcessNamespace: true", "livenessProbe:"]),
        ("lexmesh@.service", ["Restart=on-failure"]),
    ],
)
def test_a_frozen_server_can_end_itself_and_is_restarted(name, settings):
    text = (ROOT / "deploy" / name).read_text()
    assert all(re.search(rf"(?m)^ *{setting}", text) for setting in settings)


def test_dask_shares_no_account_or_folder_with_a_server_of_the_mesh():
    def owned(unit):
        return set(re.findall(r"(?m)^(?:User|StateDirectory|CacheDirectory)=(.+)", unit.read_text()))

    units = list((ROOT / "deploy" / "dask").glob("*.service"))
    assert units and all(
        owned(unit) and not owned(unit) & owned(ROOT / "deploy" / "lexmesh@.service") for unit in units
    )
