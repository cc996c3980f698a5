"""The views of a study, for its owner and its raters."""
