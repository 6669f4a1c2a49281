# Exports the benchmark's language model.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - pytorch=2.*=cpu_generic*
  - transformers=5
  - python=3.11
  - pip
  # conda-forge's is too old for this PyTorch.
  - pip: [onnxscript==0.7.2]
