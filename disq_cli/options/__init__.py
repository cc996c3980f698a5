"""The commands and their options, a module an area. Scripts depend on these names."""
