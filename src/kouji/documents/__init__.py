"""A caller's text or SSML, as the utterances that a model speaks."""
