"""Draw texts to label, correct a score with the labels, and adapt a model to them."""
