"""What anyone without a valid link sees."""

import streamlit as st

with st.container(width=640):
    st.title("DISQ Studio")
    st.markdown(
        "You are not signed in, or your link has been revoked.\n\n"
        "**Raters:** open the link that the researcher sent you.\n\n"
        "**Owner:** open the link that the server printed when it started, or run `disq link`."
    )
