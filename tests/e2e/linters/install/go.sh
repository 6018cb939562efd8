# shellcheck shell=bash
use_conda go go-nocgo=1.26.3 golangci-lint=2.12.2
# Outside the scratch home, so that the standard library is compiled once. No test has dependencies.
export GOCACHE=$TOOLS/go-cache GOPROXY=off
