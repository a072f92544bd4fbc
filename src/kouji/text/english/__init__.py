"""English in English phones: words, letters, and the numbers of an English sentence."""
