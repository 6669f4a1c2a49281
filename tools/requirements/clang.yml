channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=22.1
  # The sanitizers and libFuzzer.
  - compiler-rt=22.1
  - lld=22.1
  # Puts names and lines into their reports.
  - llvm-tools=22.1
