# What building graphlens needs. ./dev installs it.
name: graphlens
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=16
  # The oldest glibc that the programs run on.
  - sysroot_linux-64=2.28
  - cmake=4
  - ninja=1
  - ccache=4
  - libonnx=1.22
  - libprotobuf=7.35
  - nlohmann_json=3.12
  - asio=1.36
  - spdlog=1.17
  - fmt=12
  - cli11=2
  - catch2=3
  - tomlplusplus=3
  - xxhash=0.8
  - mimalloc=3
