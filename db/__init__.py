"""Everything stored."""
