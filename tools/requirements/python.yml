# The interpreter of the virtual environments.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
