# shellcheck shell=bash
# A test links its project's `node_modules` to that of one folder in $JAVASCRIPT_TOOLS.
export JAVASCRIPT_TOOLS=$TOOLS/javascript

install_node_modules() {
  local dir=$JAVASCRIPT_TOOLS/$1
  shift
  install_once "$dir" "$*" npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund "$@"
}

use_conda node 'nodejs>=22.18,<23'
install_node_modules old eslint@8.57.1 prettier@2.8.8 typescript@5.9.3
install_node_modules middle eslint@9.39.1
install_node_modules new eslint@10.17.0 prettier@3.10.3 typescript@7.1.2
