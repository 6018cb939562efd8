# shellcheck shell=bash
use_conda shellcheck shellcheck=0.11.0
