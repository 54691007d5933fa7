"""The default engine: ONNX Runtime on the CPU, and the converter that writes its graphs."""
