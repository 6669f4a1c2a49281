# Builds, lints and tests what is in editors/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs>=22.22,<23
