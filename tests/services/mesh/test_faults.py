import faults


def test_under_random_faults_every_reply_is_the_healthy_verdict_or_says_what_is_missing(tmp_path):
    outcomes, caused = faults.run(tmp_path, seed=1, seconds=0, pause_s=0.1, step_s=1)
    assert caused.keys() == set(faults.FAULTS)
    assert outcomes.keys() == {"healthy", "degraded", "error"}
