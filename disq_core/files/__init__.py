"""From bytes to rows and back, and the limits on them. It knows no pair and no article."""
