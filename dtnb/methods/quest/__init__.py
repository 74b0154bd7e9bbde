"""QUEST (Loh and Shih, 1997): a test chooses the predictor, and discriminant analysis then places the cut."""
