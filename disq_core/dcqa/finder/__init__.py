"""The answer finder's task, data and figures: sections 5 and 6 of Ko et al. (2022)."""
