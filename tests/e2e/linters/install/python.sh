# shellcheck shell=bash
# The current Python tools are among the tests' own requirements. The old ones print other formats
# and lack some flags.
use_python

create_old_python_tools() {
  create_venv "$1" <(printf '%s\n' "${@:2}")
}

export OLD_PYTHON_TOOLS=$TOOLS/python-old-linters
old_python_tools=(black==23.12.1 flake8==6.1.0 mypy==1.8.0 ruff==0.4.10)
install_once "$OLD_PYTHON_TOOLS" "${old_python_tools[*]}" \
  create_old_python_tools "$OLD_PYTHON_TOOLS" "${old_python_tools[@]}"
