# The Neovim that the tests drive.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nvim=0.12
