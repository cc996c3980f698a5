"""A pair and a run as pictures: on a page, and for a paper."""
