"""The algorithms. Each chooses splits from histograms and prunes the result; the engine does the rest."""
