"""The science of DISQ Studio: plain Python, with no Streamlit and no SQL."""

__version__ = "0.1.0"
