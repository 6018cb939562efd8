# shellcheck shell=bash
# The Python tools are among the tests' own requirements.
use_python
