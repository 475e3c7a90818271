# The linters that tools/lint runs.
name: ensgen-lint
channels:
  - conda-forge
dependencies:
  - clang=22.1
  - clang-tools=22.1
  - ruff=0.16
  - mypy=2.3
  - numpy
  - shellcheck=0.11
