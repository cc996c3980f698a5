"""Reading what jobs have stored, and probing single pairs."""
