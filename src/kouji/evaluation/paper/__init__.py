"""The experiments of the MSXF paper, on models that the user names."""
