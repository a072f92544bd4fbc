"""The paper's baseline: FastSpeech 2 with a learned aligner, then HiFi-GAN."""
