import asyncio

import httpx
import pytest

from bot.settings import Settings
from bot.sources.registry import http_client
from bot.sources.retries import never_sent


@pytest.mark.parametrize(
    ("scheme", "no_proxy", "proxied"),
    [("http://", "", True), ("", "example.org", True), ("http://", "example.org, 127.0.0.1", False)],
)
async def test_calls_honour_https_proxy_and_no_proxy(monkeypatch, scheme, no_proxy, proxied):
    heard = []

    async def listen(reader, writer):
        heard.append((writer.get_extra_info("sockname")[1], await reader.read(7)))
        writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    async with (
        await asyncio.start_server(listen, "127.0.0.1", 0) as proxy,
        await asyncio.start_server(listen, "127.0.0.1", 0) as source,
    ):
        proxy_port, source_port = (server.sockets[0].getsockname()[1] for server in (proxy, source))
        for name, value in (("https_proxy", f"{scheme}127.0.0.1:{proxy_port}"), ("no_proxy", no_proxy)):
            monkeypatch.delenv(name, raising=False)
            monkeypatch.setenv(name.upper(), value)
        settings = Settings(_env_file=None)
        async with http_client(settings) as http:
            with pytest.raises(httpx.TransportError) as failed:
                await http.post(f"https://127.0.0.1:{source_port}/any-source")

    port, opening = heard[0]
    assert (port, opening == b"CONNECT") == (proxy_port if proxied else source_port, proxied)
    assert never_sent(failed.value)
