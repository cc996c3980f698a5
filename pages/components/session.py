"""Who is at the browser, and how their mistakes, successes and last chances are shown."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar
from urllib.parse import urlsplit

import streamlit as st

from disq_core.errors import DisqError
from disq_workflows.access import AccessError, User, instance_name, link_url, sign_in
from disq_workflows.opening import open_database
from disq_workflows.records import Database
from pages.components.text import notice, paragraph, tag

T = TypeVar("T")
P = ParamSpec("P")
OPEN_DIALOG = "open-dialog"


@cache
def database() -> Database:
    return open_database()


@cache
def cookie_name(role: str) -> str:
    """Browsers share cookies between ports, so each database has names of its own."""
    return f"disq_{instance_name(database())}_{role}"


def signed_in_as(role: str, cookies: Mapping[str, str] | None = None) -> User | None:
    """By the `cookies` of a request, else by those of the page."""
    cookies = st.context.cookies if cookies is None else cookies
    return sign_in(database(), cookies.get(cookie_name(role)))


def current_user(cookies: Mapping[str, str] | None = None) -> User | None:
    """An owner who opens a rater's or a co-author's link is that person until they leave."""
    return signed_in_as("rater", cookies) or signed_in_as("owner", cookies)


def require_user(cookies: Mapping[str, str] | None = None) -> User:
    if user := current_user(cookies):
        return user
    raise AccessError("Your link is no longer valid. Ask for a new one.")


def visiting(text: str) -> None:
    """Says whose view this is, with the way back for an owner who opened someone else's link."""
    back = ' <a href="leave" target="_self">Back to the owner’s pages</a>'
    content = tag("span", text) + (back if signed_in_as("owner") else "")
    st.html(f'<div class="disq-notice">{content}</div>')


def whole_link(user: User, path: str) -> str:
    here = urlsplit(st.context.url or "")
    # Links are made on a page that is not the first, whose own name ends the address.
    root = f"{here.scheme}://{here.netloc}{here.path.rstrip('/').rpartition('/')[0]}"
    return link_url(user, path, root if here.netloc else None)


def base_path() -> str:
    """As the server is asked. A proxy may have taken more off the front."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


@contextmanager
def guard() -> Iterator[None]:
    """Shows a user's mistake in place, and goes on with the page."""
    try:
        yield
    except DisqError as error:
        notice(str(error), "error")


def show_failure(error: Exception) -> bool:
    """For what no `guard` caught. Streamlit has logged the traceback."""
    unexpected = "Something went wrong here. What was saved is safe; the server's log has details."
    notice(str(error) if isinstance(error, DisqError) else unexpected, "error")
    return True


def attempt(action: Callable[..., Any], *args: Any, done: str = "") -> None:
    """For a widget's callback. `show_outcome` shows the error, or `done`, on the next run."""
    try:
        action(*args)
    except DisqError as error:
        st.session_state["outcome"] = (str(error), "error")
    else:
        if done:
            announce(done)


def announce(text: str) -> None:
    st.session_state["outcome"] = (text, "success")


def finish(text: str, **params: Any) -> None:
    """Ends an action: announces it, and draws the view that `params` give, as `go` takes them."""
    announce(text)
    go(**params)
    st.rerun()


def show_outcome() -> None:
    text, kind = st.session_state.pop("outcome", ("", ""))
    # Always one element, so that what follows keeps its place and its state.
    with st.empty():
        if text:
            notice(text, kind)


def go(**params: Any) -> None:
    """Changes the view by changing its URL. None drops a parameter."""
    for name, value in params.items():
        if value is None:
            st.query_params.pop(name, None)
        else:
            st.query_params[name] = str(value)


def remembered(slot: str, inputs: object, find: Callable[[], T]) -> T:
    """Kept in the session's state, and found again only when `inputs` change."""
    kept = st.session_state.get(slot)
    if kept is None or kept[0] != inputs:
        kept = st.session_state[slot] = (inputs, find())
    result: T = kept[1]
    return result


def dialog(title: str, **options: Any) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """Like `st.dialog`, but `refresh` leaves it open."""

    def decorate(draw: Callable[P, None]) -> Callable[P, None]:
        @st.dialog(title, on_dismiss="rerun", **options)
        @wraps(draw)
        def marked(*args: P.args, **keywords: P.kwargs) -> None:
            st.session_state[OPEN_DIALOG] = True
            draw(*args, **keywords)

        return marked

    return decorate


def refresh() -> None:
    """Redraws the page unasked, except under a dialog, which would close with all typed in it."""
    if OPEN_DIALOG not in st.session_state:
        st.rerun()


@dialog("This cannot be undone")
def confirm(question: str, verb: str, action: Callable[[], object], done: str) -> None:
    paragraph(question)
    with st.container(horizontal=True):
        if st.button(verb, type="primary"):
            with guard():
                action()
                finish(done)
        if st.button("Keep it"):
            st.rerun()
