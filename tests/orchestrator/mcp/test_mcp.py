import asyncio
import json
import os
import subprocess
import threading

import mcp
from mcp.client.stdio import stdio_client

from lexmesh import Client
from lexmesh.mcp.background import BackgroundJobs
from lexmesh.mcp.server import STILL_WORKING, make_server
from lexmesh_core.deadlines import check_deadline
from support import COMMAND, wait_until

PAIR = {"text": "Mira owns a beagle.", "hypothesis": "Mira owns a dog."}
SOURCES = ["The ferry has 40 seats.", {"id": "fares", "text": "A ticket costs $12."}]


async def call(session, tool, **arguments):
    """Call as an agent does, again for as long as it is told to."""
    while STILL_WORKING in (result := await session.call_tool(tool, arguments)).content[0].text:
        pass
    return result


def test_the_sdks_client_lists_the_tools_and_gets_a_verdict_a_check_and_facts(tmp_path):
    async def main(log):
        arguments = [*COMMAND[1:], "mcp", "--judge", "rules"]
        server = mcp.StdioServerParameters(
            command=COMMAND[0], args=arguments, env={**os.environ, "LEXMESH_RESULTS": str(tmp_path)}
        )
        async with mcp.Client(stdio_client(server, errlog=log)) as session:
            tools = (await session.list_tools()).tools
            assert [tool.name for tool in tools if tool.output_schema] == ["check", "entail", "lookup"]

            verdict = (await call(session, "entail", **PAIR)).structured_content
            assert (verdict["label"], verdict["evidence"]) == ("ENTAILMENT", [PAIR["text"]])

            answer = "The ferry has 40 seats [1]. A ticket costs $15 [fares]. A ticket costs $12 [1]."
            checked = (await call(session, "check", answer=answer, sources=SOURCES)).structured_content
            wrong, miscited = checked["problems"]
            assert (wrong["doubtful"], wrong["evidence"]) == (["$15"], ["[fares] A ticket costs $12."])
            assert (miscited["status"], "cites [1]" in miscited["reason"]) == ("SUPPORTED", True)

            facts = (await call(session, "lookup", kind="synonyms", term="run")).structured_content
            assert facts["more_facts"] > 0
            assert len(json.dumps(facts)) < 3_000

            blank = await call(session, "entail", text="Zanzibar is far.", hypothesis=" ")
            assert (blank.is_error, "hypothesis is blank" in blank.content[0].text) == (True, True)
            assert (await call(session, "entail", text=["Zanzibar"])).is_error

    with (tmp_path / "log").open("w") as log:
        asyncio.run(main(log))
    assert "Zanzibar" not in (tmp_path / "log").read_text()
    assert [path.name for path in tmp_path.iterdir()] == ["log"]


def test_check_takes_data_and_a_history_and_cites_a_source_by_the_number_that_is_its_id(client):
    sources = [{"id": 7, "text": "The ferry has 40 seats."}, {"data": {"fare": 12}, "title": "Fares"}]
    answer, history = "The ferry has 40 seats [7]. The ferry has 40 seats [3].", [{"role": "user", "content": "Hi"}]

    async def main():
        async with mcp.Client(make_server(client)) as session:
            return await call(session, "check", answer=answer, sources=sources, history=history)

    (problem,) = asyncio.run(main()).structured_content["problems"]
    assert problem["reason"] == "Does not hold: it cites [3], which is missing from the sources."


def test_slow_work_goes_on_between_calls_and_holds_up_no_other(client):
    downloaded, runs = threading.Event(), []

    class Downloading(Client):
        def entail(self, *pair, **options):
            runs.append(downloaded.wait(60))
            return super().entail(*pair, **options)

    async def main():
        async with mcp.Client(make_server(Downloading(judge="rules"), BackgroundJobs(patience_s=0.1))) as session:
            for _ in range(2):
                assert STILL_WORKING in (await session.call_tool("entail", PAIR)).content[0].text
            assert (await call(session, "lookup", kind="acronym", term="EU")).structured_content["facts"]
            downloaded.set()
            assert (await call(session, "entail", **PAIR)).structured_content["label"] == "ENTAILMENT"

    asyncio.run(main())
    assert runs == [True]


def test_an_argument_is_taken_under_any_name_that_http_takes_and_never_dropped(client):
    row = {"response": "Hello!\n\n60", "contexts": [{"id": None, "text": SOURCES[0]}], "lang": "en-US", "id": 3}
    asked = "How many seats does the ferry have?"

    async def main():
        async with mcp.Client(make_server(client)) as session:
            extras = [{"query": asked, "question": None}, {"quesion": asked}, {"query": asked, "input": asked}]
            extras.append({"contexts": [{"text": SOURCES[0], "titel": "Fleet"}]})
            return [await call(session, "check", **row | extra) for extra in extras]

    renamed, *refused = asyncio.run(main())
    checked = renamed.structured_content
    assert ([each["status"] for each in checked["problems"]], checked["not_judged"]) == (["CONTRADICTED"], ["Hello!"])
    for result, cause in zip(refused, ["no argument 'quesion'", "given twice", "titel"], strict=True):
        assert result.is_error and cause in result.content[0].text


def test_cancelling_a_call_stops_its_work():
    began, ended = threading.Event(), threading.Event()

    class Endless(Client):
        def entail(self, *pair, **options):
            began.set()
            try:
                wait_until(check_deadline)
            finally:
                ended.set()

    async def main():
        async with mcp.Client(make_server(Endless(judge="rules"))) as session:
            calling = asyncio.create_task(session.call_tool("entail", PAIR))
            await asyncio.to_thread(began.wait, 60)
            calling.cancel()
            return await asyncio.to_thread(ended.wait, 20)

    assert asyncio.run(main())


def test_hanging_up_in_mid_call_ends_the_server_quietly():
    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    long = {"answer": " ".join(f"Ferry {n} has {n} seats." for n in range(300)), "sources": SOURCES}
    messages = [
        {"id": 1, "method": "initialize", "params": greeting},
        {"id": 2, "method": "tools/call", "params": {"name": "check", "arguments": long}},
        {"id": 3, "method": "tools/call", "params": {"name": "entail", "arguments": PAIR}},
    ]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "mcp", "--model", "xsmall"], text=True, **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if message["id"] != 2:
                server.stdout.readline()
        _, said = server.communicate(timeout=60)
    assert (server.returncode, "Traceback" in said, "terminate" in said) == (0, False, False)
