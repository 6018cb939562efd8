# shellcheck shell=bash
# The audit tools are on $AUDIT_PATH alone, so that only a test that asks for one can start it.
install_pip_audit() {
  python3 -m venv "$1" && "$1/bin/pip" install --quiet --disable-pip-version-check "$2"
}

AUDIT_PATH=$(
  use_conda node 'nodejs>=22.18,<23'
  use_conda osv-scanner osv-scanner=2.2.2
  use_conda cargo-audit cargo-audit=0.22.1
  install_once "$TOOLS/pip-audit" 2.10.1 install_pip_audit "$TOOLS/pip-audit" pip-audit==2.10.1
  install_once "$TOOLS/pnpm" 10.34.10 \
    npm install --prefix "$TOOLS/pnpm" --ignore-scripts --no-audit --no-fund pnpm@10.34.10
  echo "$TOOLS/pip-audit/bin:$TOOLS/pnpm/node_modules/.bin:$PATH"
)
export AUDIT_PATH
