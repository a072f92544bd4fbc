"""One training loop for every preset: its objectives, its checkpoints, and export."""
