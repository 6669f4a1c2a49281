# The interpreter of MindSpore Lite 2.0.0, which has no wheel for a later one.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.7
  - pip
