"""Chat completions from any OpenAI-compatible server, within a budget.

The `openai` package's own retries are off: they would escape the budget, and repeat a request when the quota is gone.
"""

import random
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import msgspec
import openai

from ...domain.endpoint import Endpoint
from ...domain.errors import Cancelled, GroveError
from ...domain.jobs import Paused
from ...domain.progress import duration_in_words
from ...domain.wording import shortened
from ...readers.unreachable import obstacle
from .budget import Budget, likely_tokens
from .keys import HOW_TO_GIVE, key_for
from .messages import THINKING_TOKENS, Declined, Malformed, Prompt, Unanswered, one_line

T = TypeVar("T")

TIMEOUT_SECONDS = 300.0  # a local model may have to load, and answers one request at a time
FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 120
TRIES = 3
TRIES_AT_RATE_LIMIT = 8

_REMINDER = "Reply with one JSON object in the form that the instructions give, and nothing else."
_SENT_HEADERS = {"accept", "content-type", "user-agent"}
_FILTERS = {"content_filter", "content_policy_violation", "invalid_prompt"}
_FORMATS = ("json_schema", "json_object", "")
# Ollama drops the start of a prompt that is longer than its context, which is at least this, and reports no error.
_LEAST_CONTEXT = 2000
_MOST_CHARACTERS_A_TOKEN = 7


class _Message(msgspec.Struct):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message = msgspec.field(default_factory=_Message)
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class _Completion(msgspec.Struct):
    """The package does not check a reply's shape, and compatible servers leave out much of it."""

    choices: list[_Choice]
    usage: _Usage | None = None


@dataclass(frozen=True)
class _Dialect:
    """The parameters that a server takes. It starts as most do, and follows what this one refuses."""

    # Ollama ignores `max_completion_tokens` without a word, whereas OpenAI's reasoning models refuse `max_tokens`.
    length_name: str = "max_tokens"
    takes_temperature: bool = True
    format: str = _FORMATS[0]
    takes_bounds: bool = True  # without them a small model can ramble on, but Azure refuses them
    thinks: bool = False

    def room_for(self, prompt: Prompt) -> int:
        return prompt.longest_reply + THINKING_TOKENS * self.thinks

    def parameters(self, prompt: Prompt) -> dict[str, Any]:
        parameters: dict[str, Any] = {self.length_name: self.room_for(prompt)}
        if self.takes_temperature:
            parameters["temperature"] = 0
        if self.format:
            parameters["response_format"] = {"type": self.format}
        if self.format == "json_schema":
            schema = prompt.schema if self.takes_bounds else _without_bounds(prompt.schema)
            parameters["response_format"]["json_schema"] = {"name": "answer", "strict": True, "schema": schema}
        return parameters

    def after(self, complaint: str) -> "_Dialect":
        if "max_completion_tokens" in complaint and self.length_name == "max_tokens" and "support" in complaint:
            return replace(self, length_name="max_completion_tokens")
        if "temperature" in complaint and self.takes_temperature:
            return replace(self, takes_temperature=False)
        if not self.format or not any(word in complaint for word in ("response_format", "schema", "grammar")):
            return self
        if self.takes_bounds:
            return replace(self, takes_bounds=False)
        return replace(self, format=_FORMATS[_FORMATS.index(self.format) + 1])


class _CutOff(Exception):
    """The reply reached its length limit."""


class _Transient(Exception):
    """A failure that may be over at the next try. `final` is raised if it is not."""

    def __init__(self, final: Exception, tries: int = TRIES, wait: float = 0) -> None:
        self.final, self.tries, self.wait = final, tries, wait


class Client:
    """Asks one endpoint. Several threads may share it."""

    def __init__(self, endpoint: Endpoint, budget: Budget) -> None:
        self.endpoint, self.budget = endpoint, budget
        self.stopped = threading.Event()  # once it is set, nothing more is sent
        self._key = key_for(endpoint)
        self._dialect = _Dialect()
        self._quiet_until = 0.0
        # A redirect would take the patents to an address that the user never saw, and a proxy could read plain HTTP.
        through_proxy = endpoint.is_encrypted and not endpoint.is_local
        http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=through_proxy)
        timeout = openai.Timeout(TIMEOUT_SECONDS, connect=10)
        self._api = openai.OpenAI(
            base_url=endpoint.address, api_key="unused", max_retries=0, timeout=timeout, http_client=http
        )
        # The package adds headers from the environment, which were meant for another host.
        self._headers: dict[str, Any] = {
            name: openai.omit for name in self._api.default_headers if name.lower() not in _SENT_HEADERS
        } | {"Authorization": f"Bearer {self._key.secret}" if self._key.secret else openai.omit}

    def close(self) -> None:
        """Send nothing more, and drop the connections."""
        self.stopped.set()
        self._api.close()

    def ask(self, prompt: Prompt, read: Callable[[str], T]) -> T:
        """What `read` makes of the model's reply. A malformed one is asked for once more."""
        try:
            return read(self._reply(prompt))
        except Malformed:
            return read(self._reply(prompt.ending_with(_REMINDER)))

    def _reply(self, prompt: Prompt) -> str:
        failures, was_cut_off = 0, False
        while True:
            dialect = replace(self._dialect, thinks=self._dialect.thinks or was_cut_off)
            try:
                if (reply := self._try(prompt, dialect)) is not None:
                    self._dialect = replace(self._dialect, thinks=self._dialect.thinks or was_cut_off)
                    return reply
            except _CutOff:
                if dialect.thinks:
                    raise Unanswered("the reply was cut off") from None
                was_cut_off = True
            except _Transient as failure:
                if (failures := failures + 1) == failure.tries:
                    raise failure.final from None
                wait = failure.wait or FIRST_WAIT_SECONDS * 2 ** (failures - 1) * random.uniform(0.5, 1)
                self._quiet_until = max(self._quiet_until, time.monotonic() + wait)

    def _try(self, prompt: Prompt, dialect: _Dialect) -> str | None:
        """The reply's text, or None if the request should be made again with other parameters."""
        try:
            completion = self._send(prompt, dialect)
        except openai.APIStatusError as error:
            complaint = f"{error.param} {error.message}".lower()
            is_about_form = error.status_code in (400, 422) and error.code not in (*_FILTERS, "context_length_exceeded")
            if is_about_form and (changed := dialect.after(complaint)) != dialect:
                self._dialect = replace(changed, thinks=self._dialect.thinks)
                return None
            raise self._meaning_of(error) from None
        except openai.APIConnectionError as error:
            if stopped_by := obstacle(error):
                raise Paused(f"{self.endpoint.address} could not be reached. {stopped_by}") from None
            if _never_arrived(error):
                why = f"Nothing answers at {self.endpoint.address} ({self._quoted(str(error.__cause__))})."
                raise _Transient(Paused(f"{why} Check the address, and that the server is running.")) from None
            raise _Transient(Unanswered("the server took too long, or broke off")) from None
        choice = completion.choices[0]
        if choice.message.refusal or choice.finish_reason in ("content_filter", "refusal"):
            raise Declined("the model or its content filter declined")
        if choice.finish_reason == "length":
            raise _CutOff
        return self._without_key(_text_of(choice.message))

    def _send(self, prompt: Prompt, dialect: _Dialect) -> _Completion:
        messages: Any = [{"role": role, "content": content} for role, content in prompt.messages]
        self.budget.reserve(reserved := prompt.most_tokens + dialect.room_for(prompt))
        cost = 0
        try:
            self._wait_for_turn()
            cost = reserved  # a request that gets no reply may still be billed in full
            response = self._api.chat.completions.with_raw_response.create(
                model=self.endpoint.model, messages=messages, extra_headers=self._headers, **dialect.parameters(prompt)
            )
            completion = _decoded(response.http_response.content)
            cost = _cost_of(completion, prompt)
        except openai.APIError as error:
            was_refused = isinstance(error, openai.APIStatusError) and error.status_code not in (502, 504)
            cost = 0 if was_refused or _never_arrived(error) else cost
            raise
        finally:
            self.budget.settle(reserved, cost)
        read = (completion.usage and completion.usage.prompt_tokens) or 0
        if _LEAST_CONTEXT <= read < len(prompt.text) / _MOST_CHARACTERS_A_TOKEN:
            raise GroveError(
                f"The model read only {read:,} of about {prompt.likely_tokens:,} tokens. Raise its context length."
            )
        return completion

    def _wait_for_turn(self) -> None:
        """A wait that one request was told holds for all of them."""
        while not self.stopped.wait(max(0.0, self._quiet_until - time.monotonic())):
            if time.monotonic() >= self._quiet_until:
                return
        raise Cancelled

    def _meaning_of(self, error: openai.APIStatusError) -> Exception:
        status, host, wait = error.status_code, self.endpoint.origin, _asked_wait(error.response.headers)
        words = error.body.get("message") or error.body.get("detail") if isinstance(error.body, dict) else error.body
        said = f"“{quote}”" if (quote := self._quoted(words)) and "<" not in quote else f"error {status}"
        if status < 400:
            return GroveError(f"{host} redirects to another address, so nothing was sent there. Give the final one.")
        if status in (401, 403):  # its words are left out, because they may quote part of the key
            used = f"refused the key from {self._key.source}" if self._key.secret else "wants a key, and has none"
            return GroveError(f"{host} {used} (error {status}). {HOW_TO_GIVE}")
        if status in (404, 405):
            return GroveError(
                f"{host} answered {said}. Check the model’s name, and the address, which often ends in /v1."
            )
        if status == 402 or "insufficient_quota" in (error.code, error.type):
            return Paused(f"The account at {host} has no credit or quota left. The answers so far are kept.")
        if wait > LONGEST_WAIT_SECONDS:
            return Paused(f"{host} asks for a wait of {duration_in_words(wait)}. The answers so far are kept.")
        if status == 429:
            return _Transient(Paused(f"{host} keeps asking for fewer requests: {said}."), TRIES_AT_RATE_LIMIT, wait)
        if error.code in _FILTERS:
            return Declined("the model or its content filter declined")
        failure = Unanswered(f"the server answered {said}")
        return _Transient(failure, wait=wait) if status in (408, 409) or status >= 500 else failure

    def _quoted(self, words: object) -> str:
        return shortened(self._without_key(one_line(words)), 200)

    def _without_key(self, text: str) -> str:
        """A server may echo the key. A short one, such as a local server's “x”, is no secret and may be any word."""
        return text.replace(self._key.secret, "…") if len(self._key.secret) >= 8 else text


def _without_bounds(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    return {key: _without_bounds(value) for key, value in schema.items() if key not in ("maxLength", "maxItems")}


def _decoded(body: bytes) -> _Completion:
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        if (completion := msgspec.json.decode(body, type=_Completion, strict=False)).choices:
            return completion
    raise Unanswered("the server’s reply was not a chat completion")


def _text_of(message: _Message) -> str:
    if isinstance(message.content, list):
        return "".join(str(part.get("text", "")) for part in message.content)
    return message.content or ""


def _cost_of(completion: _Completion, prompt: Prompt) -> int:
    """The tokens that the server counted, or an estimate if it gives none."""
    usage = completion.usage or _Usage()
    counted = max(usage.total_tokens or 0, (usage.prompt_tokens or 0) + (usage.completion_tokens or 0))
    return counted if counted > 0 else prompt.likely_tokens + likely_tokens(_text_of(completion.choices[0].message))


def _never_arrived(error: openai.APIError) -> bool:
    return type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout", "ProxyError")


def _asked_wait(headers: Mapping[str, str]) -> float:
    """The seconds that a server asks for: OpenAI's and Azure's own header, or `Retry-After` as a number or a date."""
    for name, in_a_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return min(max(0.0, float(headers[name]) / in_a_second), 1e7)
    with suppress(KeyError, ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return 0
