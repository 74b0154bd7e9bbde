"""Words and numbers as people read them: the translations, the number formats and the HTML templates."""
