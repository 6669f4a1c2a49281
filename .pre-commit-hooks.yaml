- id: graphlens
  name: graphlens check
  description: Reports every fault of the neural-network models in a commit.
  entry: graphlens check
  language: python
  files: (?i)\.(onnx|onnxtxt|air|om)$
  # The daemon already uses every core.
  require_serial: true
