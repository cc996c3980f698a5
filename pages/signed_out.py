"""What anyone without a valid link sees."""

import streamlit as st

with st.container(width=640):
    st.title("DISQ Studio")
    st.markdown(
        "You are not signed in, or your link has expired or been revoked.\n\n"
        "**Raters and co-authors:** open the link that the researcher sent you.\n\n"
        "**Owner:** run `disq link`, and open the link that it prints."
    )
