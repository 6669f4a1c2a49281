channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1
  # clang-tidy takes the compiler's built-in headers from here.
  - clang-22=22.1
  - actionlint=1
  - shellcheck=0.11
