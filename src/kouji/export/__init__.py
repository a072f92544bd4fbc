"""A run to a model folder, or to sherpa-onnx."""
