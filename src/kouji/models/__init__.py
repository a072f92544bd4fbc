"""Networks as tensors in, tensors out. Sequences are channels last: [batch, time, width]."""
