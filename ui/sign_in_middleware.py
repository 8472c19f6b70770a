"""The sign-in for what no page sees: uploads, downloads, and the connection of a tab that stays open."""

import asyncio
import json
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.auth_util import get_cookie_with_chunks
from streamlit.url_util import make_url_path
from streamlit.web.server.starlette.starlette_app_utils import decode_signed_value
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

from core.domain.errors import GroveError
from core.services.sharing import read_sign_in, sign_in_file

# The sign-in page needs a connection too, but has next to nothing to send over it.
STRANGERS_BYTES = 1_000_000
_POLICY_VIOLATION = 1008


class SignInMiddleware:
    """Gives someone who is not let in only what the sign-in page needs."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        base = st.get_option("server.baseUrlPath")
        self._private = tuple(make_url_path(base, path) for path in ("media/", "_stcore/metrics"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on to Streamlit, or refuse it before its body is read."""
        if scope["type"] == "websocket":
            await self._connect(scope, receive, send)
        elif scope["type"] == "http" and not self._is_public(scope) and not _admission(scope)[0]:
            await PlainTextResponse("Sign in first.", 403, {"Connection": "close"})(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _is_public(self, scope: Scope) -> bool:
        return scope["method"] in ("GET", "HEAD") and not scope["path"].startswith(self._private)

    async def _connect(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Close the connection when the sign-in ends. The tab then reconnects as a stranger's, to a new session."""
        admitted, seconds = _admission(scope)
        deadline = asyncio.get_running_loop().time() + seconds if seconds else None

        async def limited_receive() -> Message:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    await asyncio.sleep(0)  # so that a queue of waiting messages does not hold off the deadline
                    message = await receive()
                if admitted or len(message.get("bytes") or b"") <= STRANGERS_BYTES:
                    return message
            await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
            return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}

        await self._app(scope if seconds else _signed_out(scope), limited_receive, send)


def _admission(scope: Scope) -> tuple[bool, float]:
    """Whether a request's sender is let in, and the seconds that are left of their sign-in."""
    with suppress(GroveError):  # the page says that the file is broken
        if file := sign_in_file():
            sign_in = read_sign_in(file)
            claims = _claims(HTTPConnection(scope).cookies, sign_in.auth.cookie_secret)
            if seconds := sign_in.seconds_left(claims):
                return not sign_in.refusal(claims), seconds
    return False, 0


def _claims(cookies: dict[str, str], secret: str) -> dict[str, Any]:
    """What Streamlit's signed cookie says of a person.

    `st.user` exists only while a page runs, and nothing public reads the cookie. So the extra pins Streamlit.
    """
    signed = get_cookie_with_chunks(partial(_verified, cookies, secret), USER_COOKIE_NAME)
    return dict(json.loads(signed or b"{}"))


def _verified(cookies: dict[str, str], secret: str, name: str) -> bytes | None:
    return decode_signed_value(secret, name, cookies[name].encode("latin-1")) if name in cookies else None


def _signed_out(scope: Scope) -> Scope:
    """The request without its cookies, by which Streamlit would resume the session of an ended sign-in."""
    scope = dict(scope)
    del MutableHeaders(scope=scope)["cookie"]
    return scope
