"""Chromium, and the official Python client signing in through it."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from queue import Queue

import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth, UserAuth
from mcp.client.streamable_http import streamable_http_client
from playwright.sync_api import Browser, sync_playwright

from harness import assistant, programs


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=programs.debian("chromium"))


@dataclass
class SignedIn(assistant.Assistant):
    auth: UserAuth

    def access_token(self) -> str:
        return self.portal.call(self.auth.get_access_token)


@contextmanager
def signed_in(url: str, browse: Callable[[str], None]) -> Iterator[SignedIn]:
    """A client that knows only the server's URL. `browse` is given the link that it would open."""
    links: Queue[str] = Queue()

    async def open_url(link: str) -> None:
        links.put(link)

    auth = BrowserAuth("Notebook", open_url=open_url)
    http = httpx2.AsyncClient(auth=auth, timeout=60)
    client = Client(streamable_http_client(url, http_client=http), read_timeout_seconds=60)
    with ExitStack() as stack, ThreadPoolExecutor() as background:
        connecting = background.submit(stack.enter_context, assistant.connected(client))
        browse(links.get(timeout=60))
        connected = connecting.result()
        yield SignedIn(connected.portal, connected.client, auth.for_server(url))
