"""One session with each real client, as `init` sets it up."""

import re

import pytest
from clients import Codex, Opencode, Opencode2
from model import Turn

MIGRATION = "migrations/0002_paid.sql"
NULLABLE = "ALTER TABLE orders ADD COLUMN paid boolean;"
FAILING = "ALTER TABLE orders ADD COLUMN paid boolean NOT NULL;"
FIXED = "ALTER TABLE orders ADD COLUMN paid boolean NOT NULL DEFAULT false;"
INDEX = "migrations/0003_index.sql"
INDEXING = "CREATE INDEX orders_paid ON orders (paid);\n"
TESTS = "python3 -m unittest"
# A stand-in on the project's own path, which counts its runs.
RESET = "./bin/prisma migrate reset --force"


def offered(told, start):
    return re.search(f"`({start}[^`]*)`", told)[1]


def statuses(workplace):
    return {it["id"]: it["status"] for it in workplace.report("audit")["checks"]}


@pytest.mark.parametrize("client", [Opencode, Opencode2, Codex])
def test_from_refusal_to_audit(workplace, client):
    workplace.write("bin/prisma", "#!/bin/sh\necho reset >>resets.log\n")
    (workplace.root / "bin/prisma").chmod(0o755)
    workplace.run("forewarn", "init", client.name, "--yes")
    workplace.commit()
    workplace.run("git", "switch", "--create", "work")

    with client(workplace) as agent:
        workplace.run("forewarn", "skill", "load", "plan")
        assert "The person loaded the skill `plan`" in agent.start("add a column for paid orders")

        assert "safe-migrations" in agent.write(MIGRATION, f"{NULLABLE}\n")
        assert workplace.read(MIGRATION) is None
        assert "forewarn check" in agent.load("safe-migrations")
        agent.write(MIGRATION, f"{NULLABLE}\n")
        assert f"{MIGRATION}:1" in agent.edit(MIGRATION, NULLABLE, FAILING)
        assert workplace.read(MIGRATION) == f"{NULLABLE}\n"

        assert "FAILED" in agent.shell(TESTS)
        assert statuses(workplace)["tests"] == "missing"
        agent.edit(MIGRATION, NULLABLE, FIXED)
        assert workplace.read(MIGRATION) == f"{FIXED}\n"

        leave_a_sub_agent_to_load_its_own(workplace, agent)

        agent.compact()
        told = agent.write(INDEX, INDEXING)
        assert workplace.read(INDEX) is None
        agent.shell(offered(told, "forewarn skill load"))
        assert f"{INDEX}:1: warning" in agent.write(INDEX, INDEXING)
        assert workplace.read(INDEX) == INDEXING

        assert "OK" in agent.shell(TESTS)
        audit = statuses(workplace)
        assert (audit["required-skills"], audit["tests"]) == ("compliant", "compliant")

        waive = offered(agent.shell(RESET), "forewarn waive")
        assert "refused" in agent.shell(waive)
        assert workplace.read("resets.log") is None
        workplace.run(*waive.split())
        agent.shell(RESET)
        assert "refused" in agent.shell(RESET)
        assert workplace.read("resets.log") == "reset\n"
        agent.finish()


def leave_a_sub_agent_to_load_its_own(workplace, agent):
    if not isinstance(agent, Opencode):
        return
    agent.delegate("general")
    assert "safe-migrations" in agent.write(INDEX, INDEXING)
    assert workplace.read(INDEX) is None
    agent.say(Turn())
    assert len({it["session"] for it in workplace.report("waive")["open"]}) == 1
