#!/usr/bin/env bash
# Installs Chromium, PostgreSQL, TeX Live and llama.cpp for the tests, where they are missing.
set -euo pipefail
cd "$(dirname "$0")/.."

has() { for name in "$@"; do command -v "$name" >/dev/null && return; done; return 1; }

from_apt() {
  has apt-get || return 1
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo -n)
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
}

from_conda() {
  for client in micromamba mamba conda; do
    has "$client" && "$client" create -y -q -p "$PWD/.venv/$1" --override-channels -c conda-forge "${2:-$1}" && return
  done
  return 1
}

has "${DISQ_CHROMIUM:-chromium-headless-shell}" ||
  from_apt chromium-headless-shell fonts-dejavu-core ||
  has chromium chromium-browser google-chrome ||
  from_apt chromium fonts-dejavu-core ||
  .venv/bin/playwright install chromium

has initdb /usr/lib/postgresql/*/bin/initdb .venv/postgresql/bin/initdb ||
  from_apt postgresql ||
  from_conda postgresql ||
  { echo "The tests need PostgreSQL: install it, so that initdb is on the PATH." >&2; exit 1; }

{ has pdflatex && has pdftotext; } ||
  from_apt --no-install-recommends texlive-latex-recommended poppler-utils ||
  echo "No pdflatex and pdftotext: the tests that compile LaTeX will skip." >&2

has llama-server .venv/llama.cpp/bin/llama-server ||
  from_conda llama.cpp 'llama.cpp=*=cpu*' ||
  echo "No llama-server, and no conda client to fetch it: the tests that need it will skip." >&2
