"""The door that every run of a page goes through."""

import streamlit as st
from starlette.datastructures import Headers
from streamlit import runtime

from exemplar.errors import ExemplarError, NotAllowedError
from exemplar.lab.home import Lab
from exemplar.ui import text
from exemplar.ui.server import downloads, settings, visitors
from exemplar.ui.server.guard import Guard

ADMITTED = "admitted_user"


def current_lab() -> Lab:
    """The lab as this session's user sees it at this moment. Call it on the script's own thread."""
    if runtime.exists() and not Guard.standing:
        raise NotAllowedError("A page does not run on its own. Start Exemplar with the command: exemplar serve")
    sign_in = settings.sign_in()
    return Lab() if sign_in is None else visitors.lab_of(sign_in, _headers())


def admit() -> Lab:
    """The current lab. Anyone who has none gets a screen that says why, and the run stops."""
    try:
        lab = current_lab()
    except NotAllowedError as refusal:
        _turn_away(refusal)
        st.stop()
    except ExemplarError as error:
        explain(error)
        st.stop()
    if lab.user.signed_in:
        # Behind a proxy a tab can reconnect to its old session under another name.
        if st.session_state.get(ADMITTED, lab.user.name) != lab.user.name:
            st.session_state.clear()
        st.session_state[ADMITTED] = lab.user.name
        downloads.attribute_to(lab.user)
    return lab


def explain(error: Exception) -> bool:
    """What the user reads in place of a traceback, which Streamlit has already logged."""
    if isinstance(error, ExemplarError):
        text.notice(text.sentence(str(error)), "bad")
    else:
        text.notice("Exemplar met a fault of its own. The details are in the window or log that it runs in.", "bad")
    return True


def _headers() -> Headers:
    given = st.context.headers
    pairs = [(name.lower(), value) for name in given for value in given.get_all(name)]
    return Headers(raw=[(name.encode("latin-1"), value.encode("latin-1")) for name, value in pairs])


def _turn_away(refusal: NotAllowedError) -> None:
    st.title("Exemplar", anchor=False)
    st.text(str(refusal))
    if not isinstance(refusal, visitors.SignedOutError):
        offer_sign_out()
    elif isinstance(settings.sign_in(), settings.Oidc):
        st.button("Sign in", type="primary", on_click=st.login)


def offer_sign_out() -> None:
    """A button, where the sign-in has a way out."""
    sign_in = settings.sign_in()
    if isinstance(sign_in, settings.Oidc):
        st.button("Sign out", on_click=st.logout)
    elif sign_in and sign_in.sign_out_url:
        st.link_button("Sign out", sign_in.sign_out_url)
