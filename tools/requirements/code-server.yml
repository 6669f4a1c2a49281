# The VS Code that the tests drive.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - code-server=4.114
