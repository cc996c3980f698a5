"""Models behind one batch interface a capability. Only this package imports torch."""
