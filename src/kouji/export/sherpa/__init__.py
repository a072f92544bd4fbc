"""A model as sherpa-onnx loads it."""
