"""Who rates which item, and what they said."""
