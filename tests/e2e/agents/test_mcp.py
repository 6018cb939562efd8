"""The official Python SDK drives `forewarn mcp`, with the handshake and without it."""

import asyncio
import os

import pytest
from jsonschema import Draft202012Validator
from mcp import Client, MCPError, StdioServerParameters
from workplace import PATIENCE

BATCH = {
    "version": 1,
    "description": "paid",
    "operations": [
        {"op": "addColumn", "table": "orders", "column": {"name": "paid", "type": "boolean"}}
    ],
}
LINTER = "\n[[lint.commands]]\nname = 'own'\ncommand = ['sh', '-c', '{}']\n"


@pytest.fixture(params=["legacy", "2026-07-28", "auto"])
def drive(request, workplace):
    async def connected(session):
        server = StdioServerParameters(
            command="forewarn", args=["mcp"], cwd=workplace.root, env=workplace.env
        )
        async with Client(server, mode=request.param, read_timeout_seconds=PATIENCE) as client:
            await session(client)

    return lambda session: asyncio.run(connected(session))


async def until(is_so):
    async with asyncio.timeout(PATIENCE):
        while not is_so():
            await asyncio.sleep(0.05)


def test_the_schemas_are_valid_and_tell_a_good_batch_from_a_bad_one(drive):
    async def session(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert {"check", "new-migration", "skill", "task", "gate", "audit"} <= tools.keys()
        assert not {"trust", "waive", "init"} & tools.keys()
        for tool in tools.values():
            Draft202012Validator.check_schema(tool.input_schema)
        assert tools["schema"].annotations.read_only_hint
        propose = Draft202012Validator(tools["propose"].input_schema)
        assert propose.is_valid({"batch": BATCH, "write": True})
        assert not propose.is_valid({"batch": {**BATCH, "operations": [{"op": "addColumn"}]}})

    drive(session)


def test_a_failing_migration_is_found_and_replaced_by_a_proposed_one(drive, workplace):
    async def session(client):
        workplace.write("migrations/0002_bad.sql", "ALTER TABLE orders DROP COLUMN note;\n")
        checked = await client.call_tool("check")
        assert not checked.is_error and "0002" in checked.content[0].text
        assert checked.structured_content == workplace.report("check")
        assert "data-loss" in [it["kind"] for it in checked.structured_content["findings"]]

        (workplace.root / "migrations/0002_bad.sql").unlink()
        planned = await client.call_tool("propose", {"batch": BATCH})
        assert workplace.read("migrations/0002_paid.sql") is None
        token = planned.structured_content["token"]
        await client.call_tool("propose", {"batch": BATCH, "confirm": token})
        assert "paid" in workplace.read("migrations/0002_paid.sql")
        assert (await client.call_tool("check")).structured_content["findings"] == []

    drive(session)


def test_what_is_the_persons_is_refused(drive, workplace):
    async def session(client):
        for name, arguments in [
            ("migrate", {"action": "up"}),
            ("migrate", {"action": "down"}),
            ("trust", {}),
            ("waive", {"id": 1}),
            ("init", {}),
        ]:
            refused = await client.call_tool(name, arguments)
            assert refused.is_error and "the person" in refused.content[0].text
        with pytest.raises(MCPError, match="there is no tool `hook`"):
            await client.call_tool("hook")

    drive(session)
    assert workplace.run("git", "status", "--porcelain") == ""
    assert workplace.report("trust", "--list")["folders"] == []


def test_a_new_skill_is_a_prompt_at_once_and_getting_it_loads_it(drive, workplace):
    async def session(client):
        async def prompts():
            return {it.name: it.description for it in (await client.list_prompts()).prompts}

        assert "safe-migrations" in await prompts()
        skill = "---\nname: house\ndescription: Our style\n---\nName keys `id`.\n"
        workplace.write(".agents/skills/house/SKILL.md", skill)
        assert (await prompts())["house"] == "Our style"
        assert "Name keys `id`." in (await client.get_prompt("house")).messages[0].content.text

    drive(session)
    skills = workplace.report("skill", "list")["skills"]
    assert [it["name"] for it in skills if it["loaded"]] == ["house"]


def test_a_linter_reports_progress_and_stops_when_the_call_is_cancelled(drive, workplace):
    linter = LINTER.format("echo $$ >id.new; mv id.new id; exec sleep 600")
    workplace.write("forewarn.toml", workplace.read("forewarn.toml") + linter)

    async def session(client):
        assert "is not trusted" in (await client.call_tool("lint")).content[0].text
        workplace.run("forewarn", "trust")
        steps = []

        async def on_progress(progress, total, message):
            steps.append(message)

        call = asyncio.create_task(client.call_tool("lint", progress_callback=on_progress))
        await until(lambda: steps and workplace.read("id"))
        call.cancel()
        await until(lambda: not os.path.exists(f"/proc/{workplace.read('id').strip()}"))
        assert not (await client.call_tool("rules")).is_error

    drive(session)
