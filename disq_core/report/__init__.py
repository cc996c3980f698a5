"""Tables and charts of estimates, for a page, a terminal or a paper. It knows no probe."""
