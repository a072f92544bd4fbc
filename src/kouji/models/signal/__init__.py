"""Fixed signal processing: spectra, pitch scales and noise. Nothing here is learnt."""
