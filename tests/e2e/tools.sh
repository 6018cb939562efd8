# shellcheck shell=bash
# Installs the outside programs that tests and checks need. Source it, then call a `use_*` function:
# each installs on first use, into a cache outside the checkout, and puts the programs on PATH.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
TOOLS=${FOREWARN_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/forewarn-tools}
# No test may have an audit tool ask its real service.
export FOREWARN_OFFLINE=1

die() {
  echo "error: $*" >&2
  exit 1
}

# Downloads fail now and then. Tests are never retried.
retry() {
  "$@" || { sleep 5 && "$@"; } || { sleep 20 && "$@"; }
}

# install_once DIR RECIPE COMMAND...
# Runs the command unless DIR was completed from the same recipe, so a changed pin or an
# interrupted install starts afresh.
install_once() {
  local dir=$1 recipe=$2
  shift 2
  mkdir -p "$TOOLS"
  (
    flock 9
    [[ -f $dir/.recipe && $(<"$dir/.recipe") == "$recipe" ]] && exit
    echo "Installing $dir"
    retry from_scratch "$dir" "$@" && echo "$recipe" >"$dir/.recipe"
  ) 9>"$TOOLS/.lock" >&2 || die "could not install $dir: see the output above"
}

from_scratch() {
  rm -rf "$1" && "${@:2}"
}

# use_conda NAME PACKAGE...    for example: use_conda postgres-17 postgresql=17
use_conda() {
  local dir=$TOOLS/$1
  shift
  install_once "$dir" "$*" create_conda_env "$dir" "$@"
  export PATH=$dir/bin:$PATH
}

create_conda_env() {
  command -v micromamba >/dev/null || die "micromamba is not on PATH: install it, then run this again"
  micromamba create --yes --quiet --root-prefix "$TOOLS/.mamba" \
    --override-channels --channel conda-forge --prefix "$@"
}

# A virtual environment with the packages of requirements.txt.
use_python() {
  local dir=$TOOLS/python requirements=$ROOT/tests/e2e/requirements.txt
  install_once "$dir" "$(<"$requirements")" create_venv "$dir" "$requirements"
  export PATH=$dir/bin:$PATH
}

create_venv() {
  python3 -m venv "$1" && "$1/bin/pip" install --quiet --disable-pip-version-check -r "$2"
}

# Exports MCP_SDK, a folder for PYTHONPATH with the official MCP client. Call use_python first.
use_mcp_sdk() {
  local package=mcp==2.4.1
  export MCP_SDK=$TOOLS/mcp-sdk
  install_once "$MCP_SDK" "$package $(python3 --version)" \
    pip install --quiet --disable-pip-version-check --target "$MCP_SDK" "$package"
}

# Node.js, and the locked packages of the extension and of the tests.
use_node() {
  use_conda node 'nodejs>=22.18,<23'
  local dir
  for dir in "$ROOT/editors/vscode" "$ROOT/tests/e2e"; do
    install_once "$dir/node_modules" "$(sha256sum <"$dir/package-lock.json")" \
      npm ci --prefix "$dir" --ignore-scripts --no-audit --no-fund
  done
}

# Exports DBMATE, the path of the program. npm has a package of it for each platform.
use_dbmate() {
  use_conda node 'nodejs>=22.18,<23'
  local dir=$TOOLS/dbmate package=dbmate@2.36.0
  install_once "$dir" "$package" \
    npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund "$package"
  DBMATE=$(echo "$dir"/node_modules/@dbmate/*/bin/dbmate)
  export DBMATE
}

# Exports OPENCODE, OPENCODE_2 and CODEX, the paths of those clients, which npm has for each platform.
# Also OPENCODE_PACKAGES, where opencode's plugin library is installed.
use_agents() {
  use_conda node 'nodejs>=22.18,<23'
  use_conda ripgrep ripgrep=15.1.0
  local dir=$TOOLS/agents cpu packages
  cpu=$(node --print process.arch)
  packages=("opencode-linux-$cpu@1.19.5" @opencode-ai/plugin@1.19.3)
  packages+=("@opencode/cli-linux-$cpu@2.2.5" @openai/codex@0.177.3)
  install_once "$dir" "${packages[*]}" \
    npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund "${packages[@]}"
  OPENCODE=$dir/node_modules/opencode-linux-$cpu/bin/opencode
  OPENCODE_2=$dir/node_modules/@opencode/cli-linux-$cpu/bin/opencode
  CODEX=$(echo "$dir"/node_modules/@openai/codex-linux-*/vendor/*/bin/codex)
  export OPENCODE OPENCODE_2 CODEX OPENCODE_PACKAGES=$dir
}

# Exports CHROMIUM, the path of a browser: yours if there is one, else Debian's.
use_chromium() {
  CHROMIUM=${CHROMIUM:-$(command -v google-chrome || command -v chromium || true)}
  if [[ -z $CHROMIUM ]]; then
    retry apt_install chromium fonts-dejavu-core || die "could not install Chromium: set CHROMIUM to a browser's path"
    CHROMIUM=$(command -v chromium)
  fi
  export CHROMIUM
}

apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  # Suites run side by side, and an update does not wait for apt's own lock.
  apt=(flock --close "$ROOT/tests/e2e/tools.sh" "${apt[@]}")
  # One unreachable source fails the update, although the install may not need it.
  "${apt[@]}" update || true
  "${apt[@]}" install --yes --no-install-recommends "$@" >/dev/null
}

# Exports FOREWARN, the path of the binary under test, and builds it unless it was given.
use_forewarn() {
  if [[ -z ${FOREWARN:-} ]]; then
    cargo build --locked --manifest-path "$ROOT/Cargo.toml" --workspace
    FOREWARN=${CARGO_TARGET_DIR:-$ROOT/target}/debug/forewarn
  fi
  [[ -x $FOREWARN ]] || die "$FOREWARN is not a program: unset FOREWARN to build one"
  FOREWARN=$(realpath "$FOREWARN")
  export FOREWARN
}

# Exports SCRATCH, a folder that is removed on exit, and moves HOME into it so that no editor reads
# or writes your own settings. Call it last: the installers need the real HOME.
use_scratch_home() {
  SCRATCH=$(mktemp -d)
  # An editor that is still ending may write one last file.
  trap 'retry rm -rf "$SCRATCH"' EXIT
  export SCRATCH HOME=$SCRATCH/home
  export XDG_CONFIG_HOME=$HOME/config XDG_DATA_HOME=$HOME/data
  export XDG_STATE_HOME=$HOME/state XDG_CACHE_HOME=$HOME/cache
  mkdir -p "$XDG_CONFIG_HOME" "$XDG_DATA_HOME" "$XDG_STATE_HOME" "$XDG_CACHE_HOME"
}

# copy_example NAME: prints the path of a fresh copy of the example, in a folder whose name
# editors encode in different ways.
copy_example() {
  local copy="$SCRATCH/$1/my [shop] é"
  mkdir "$SCRATCH/$1" && cp -r "$ROOT/examples/shop" "$copy" && echo "$copy"
}
