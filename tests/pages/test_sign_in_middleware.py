import asyncio
import random
import time
from functools import partial

import pytest
from streamlit import config
from streamlit.auth_util import set_cookie_with_chunks
from streamlit.web.server.starlette.starlette_app_utils import create_signed_value

from core.services.sharing import SIGN_IN_VARIABLE
from tests.stand_ins.mock_provider import ANA, COOKIE_SECRET, write_sign_in
from ui.sign_in_middleware import STRANGERS_BYTES, SignInMiddleware

TWELVE_HOURS = 12 * 3600


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.setenv(SIGN_IN_VARIABLE, str(write_sign_in(tmp_path / "sign-in.toml")))
    config.set_option("server.baseUrlPath", "/grove")
    yield
    config.set_option("server.baseUrlPath", "")


def cookie(age=0, secret=COOKIE_SECRET, **changes):
    """The header for the cookies as Streamlit writes them."""
    claims, sign = (
        ANA | {"is_logged_in": True, "iat": time.time() - age} | changes,
        partial(create_signed_value, secret),
    )
    parts = {}
    set_cookie_with_chunks(
        parts.__setitem__, sign, "_streamlit_user", claims, cookie_attr_size=0, max_header_bytes=10**5
    )
    return [(b"cookie", b"; ".join(name.encode() + b"=" + sign(name, value) for name, value in parts.items()))]


def through(scope, *messages):
    """The request and the messages as Streamlit gets them. A tab stays connected once it has sent its messages."""
    seen, waiting = [], list(messages)

    async def streamlit(scope, receive, send):
        seen.append(scope)
        while scope["type"] == "websocket" and seen[-1]["type"] != "websocket.disconnect":
            seen.append(await receive())

    async def receive():
        return waiting.pop(0) if waiting else await asyncio.Future()

    asyncio.run(asyncio.wait_for(SignInMiddleware(streamlit)(scope, receive, lambda message: asyncio.sleep(0)), 60))
    return seen


@pytest.mark.parametrize(
    ("method", "path", "public"),
    [
        ("GET", "/grove/", True),
        ("GET", "/grove/oauth2callback", True),
        ("PUT", "/grove/_stcore/upload_file/session/file", False),
        ("GET", "/grove/media/report.pptx", False),
        ("GET", "/grove/_stcore/metrics", False),
    ],
)
def test_uploads_and_downloads_take_a_current_sign_in_of_a_listed_person(method, path, public):
    request = {"type": "http", "method": method, "path": path}
    assert through(request | {"headers": cookie()})
    for headers in ([], cookie(TWELVE_HOURS), cookie(email="bo@example.com"), cookie(secret="an earlier secret")):
        assert bool(through(request | {"headers": headers})) == public


def test_a_sign_in_that_streamlit_splits_over_several_cookies_is_read():
    headers = cookie(groups=random.Random(0).randbytes(6000).hex())
    assert b"_streamlit_user_2=" in headers[0][1]
    assert through({"type": "http", "method": "GET", "path": "/grove/media/report.pptx", "headers": headers})


def test_an_open_tab_is_cut_off_when_its_sign_in_ends_and_comes_back_as_a_stranger(monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    tab = {"type": "websocket", "headers": cookie(TWELVE_HOURS - 0.05)}
    request, last = through(tab)
    assert (request["headers"], last["type"]) == (tab["headers"], "websocket.disconnect")
    request, _ = through(tab | {"headers": cookie(TWELVE_HOURS)}, {"type": "websocket.disconnect"})
    assert request["headers"] == []


def test_only_those_who_are_let_in_may_send_much():
    much = {"type": "websocket.receive", "bytes": bytes(STRANGERS_BYTES + 1)}
    for headers, arrives in ((cookie(), True), ([], False)):
        assert (
            much in through({"type": "websocket", "headers": headers}, much, {"type": "websocket.disconnect"})
        ) == arrives
