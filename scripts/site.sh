#!/usr/bin/env bash
# Builds the manual as a site, in build-site/html. A broken link fails it.
#
#   scripts/site.sh [serve]
#
# With `serve`, it then shows the site at http://localhost:8000. The search needs a server.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

tools=$cache/python-site
wanted=(zensical==0.1.6 mkdocstrings-python==2.0.12 tree-sitter==0.27.0 tree-sitter-cpp==0.23.4)
if [[ $(cat "$tools/.complete" 2>/dev/null) != "${wanted[*]}" ]]; then
  install_missing python3-venv
  echo "Installing in $tools: ${wanted[*]}"
  /usr/bin/python3 -m venv --clear "$tools"
  "$tools/bin/pip" install --quiet "${wanted[@]}"
  echo "${wanted[*]}" >"$tools/.complete"
fi
"$tools/bin/python" -B scripts/site/pages.py
"$tools/bin/zensical" build --strict -f build-site/mkdocs.yml
[[ ${1:-} != serve ]] || "$tools/bin/python" -m http.server --bind localhost -d build-site/html 8000
