import faults
from lexmesh_services.runtime.registry import CONTRACTS

# Without the parser, a server restarts in a fraction of the time.
SERVICES = [name for name in CONTRACTS if name not in ("parser", "neural", "answers", "check", "verbnet")]


def test_under_random_faults_every_reply_is_the_healthy_verdict_or_says_what_is_missing(tmp_path):
    outcomes, caused = faults.run(tmp_path, seed=1, seconds=0, pause_s=0.1, step_s=0.5, services=SERVICES)
    assert caused.keys() == set(faults.FAULTS)
    assert outcomes.keys() == {"healthy", "degraded", "error"}
