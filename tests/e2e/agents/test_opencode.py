"""What only the plugin does."""

from pathlib import Path

from clients import Opencode

PLUGIN = Path(__file__).parents[3] / "editors/opencode/plugin.js"


def test_calls_go_through_if_forewarn_is_not_installed(workplace):
    workplace.write(".opencode/plugins/forewarn.js", PLUGIN.read_text())
    with Opencode(workplace) as agent:
        agent.env["PATH"] = "/usr/bin:/bin"
        agent.start("add a column")
        assert "Wrote file" in agent.write("migrations/0002_paid.sql", "DROP TABLE orders;\n")
        agent.finish()
