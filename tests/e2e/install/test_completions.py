"""Each shell loads its script as docs/install.md says, and is asked to complete a line."""

import pytest
from using import WITH_FOREWARN, run

BASH = r"""
source <(forewarn completions bash)
read -ra COMP_WORDS <<<"$1"
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_forewarn forewarn "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
echo "${COMPREPLY[@]}"
"""
FISH = "forewarn completions fish | source; complete --do-complete $argv[1]"
# zsh completes only at a prompt, so this types the line, a tab, and keys that print the result.
ZSH = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'autoload -U compinit; compinit -u -D; source <(forewarn completions zsh); bindkey -e'
zpty -w shell "$1"$'\t\C-aprint -r -- \C-e END$((1+1))'
zpty -r shell output '*END2*'
zpty -d shell
print -r -- "$output"
"""
SHELLS = {"bash": [BASH, "bash"], "zsh": [ZSH, "zsh"], "fish": [FISH]}
LINES = {
    "forewarn new-m": "new-migration",
    "forewarn check --fail": "--fail-on",
    "forewarn check --fail-on w": "warning",
    "forewarn new-migration --dialect post": "postgresql",
    "forewarn rules table-rew": "table-rewrite",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(shell, tmp_path):
    for line, wanted in LINES.items():
        # clap writes nothing for fish on a value that has no option before it.
        if shell != "fish" or "rules" not in line:
            said = run(shell, "-c", *SHELLS[shell], line, cwd=tmp_path, env=WITH_FOREWARN)
            assert wanted in said, line
