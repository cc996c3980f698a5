"""The views of the Matrices page. Compare shows several of them side by side."""
