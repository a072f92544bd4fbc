"""VITS, with the parts that the `paper` and `swift` presets choose between."""
