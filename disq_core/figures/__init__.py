"""Plotly figures. They need no Streamlit, and every text in them is escaped."""
