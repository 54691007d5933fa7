"""What a reader copies is checked to the letter, by every judge."""

import pytest

from lexmesh import Client

MANUAL = """# Kiln

Kiln is configured in `/etc/kiln/kiln.yaml`, and its manual is at https://kiln.example.org/manual/start.

```console
$ kiln serve --port 9000 \\
    --workers 4  # in the foreground
$ kiln user add <name>
```

To try a purge without deleting anything, run `kiln purge --dry-run`. Remove Kiln with `sudo apt remove kiln`.

```yaml
timeout_seconds: 60
```

~~Reset it with `kiln reset --hard`.~~
"""
LONG_MANUAL = "The committee reviewed the schedules again. " * 400 + f"\n\n{MANUAL}"


def code_claim(client, code, source):
    return client.check(f"Here is how:\n\n```sh\n{code}\n```", [source]).claims[-1]


@pytest.mark.parametrize("source", [MANUAL, LONG_MANUAL], ids=["short", "long"])
@pytest.mark.parametrize(
    "code",
    [
        "kiln serve --port 9000 --workers 4",
        "# Start it\n$ kiln serve  --port 9000 \\\n  --workers 4",
        "kiln user add maria",
        "kiln purge --dry-run\nsudo apt remove kiln",
    ],
)
def test_prompts_comments_layout_and_filled_placeholders_do_not_count(client, code, source):
    assert code_claim(client, code, source).status == "SUPPORTED"


@pytest.mark.parametrize("source", [MANUAL, LONG_MANUAL], ids=["short", "long"])
@pytest.mark.parametrize(
    "code",
    [
        "sudo rm -rf /var/lib",
        "kiln purge --dryrun",
        "kiln purge",
        "kiln serve --port 9001 --workers 4",
        "kiln user add maria; rm -r ~",
        "kiln purge --dry-run\nkiln purge --all",
        "kiln reset --hard",
    ],
)
def test_any_other_difference_does(client, code, source):
    claim = code_claim(client, code, source)
    assert claim.status == "UNSUPPORTED"
    assert "to the letter" in claim.reason


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("/etc/kiln/kiln.yaml", "/etc/kiln/kiln.yml"),
        ("https://kiln.example.org/manual/start", "https://kiln.example.org/manual/begin"),
        ("--dry-run", "--dryrun"),
    ],
)
def test_a_literal_in_a_sentence_is_checked(right, wrong):
    source = f"The guide, which was revised in May after a long review, mentions `{right}`."
    with Client(model="xsmall") as client:
        shares = [client.check(f"The guide mentions `{each}`.", [source]).supported_share for each in (right, wrong)]
    assert shares == [1, 0]


def test_the_target_of_a_link_is_checked(client):
    source = "Read [the manual](https://kiln.example.org/manual) before you start."
    assert client.check(source, [source]).supported_share == 1
    assert client.check(source.replace(".org", ".com"), [source]).supported_share == 0


def test_the_words_of_a_link_must_lead_where_they_do_in_the_source(client):
    source = "Read [the manual](https://kiln.example.org/manual) and [the news](https://kiln.example.org/news)."
    (claim,) = client.check("Read [the manual](https://kiln.example.org/news).", [source]).claims
    assert (claim.decided_by, claim.evidence[0].text) == ("literal", "https://kiln.example.org/manual")


def test_prose_in_a_fence_is_judged_as_prose(client):
    answer = "```\nThe tram has 40 seats.\n```"
    assert client.check(answer, ["The old tram has 40 seats and a bell."]).supported_share == 1
    assert client.check(answer, ["The tram has 900 seats."]).supported_share == 0


def test_a_line_must_stand_under_the_same_line_as_in_its_source(client):
    source = "```yaml\nserver:\n  port: 8443\n  tls: true\nmetrics:\n  tls: false\n```"
    answers = [f"```yaml\n{key}:\n    tls: false\n```" for key in ("metrics", "server")]
    assert [client.check(answer, [source]).supported_share for answer in answers] == [1, 0]
