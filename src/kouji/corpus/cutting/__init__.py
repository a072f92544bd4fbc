"""Long recordings to short clips, and a manifest of them that the user can correct."""
