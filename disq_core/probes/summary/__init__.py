"""From the pairs' tallies to a run's figures, whichever its probe."""
