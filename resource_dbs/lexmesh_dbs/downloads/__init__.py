"""spaCy models and NLTK corpora: the user's own copy if there is one, else a download with a pinned hash."""
