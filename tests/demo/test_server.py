import aiohttp
import pytest

from bot.sandbox.demo.composing import encode


@pytest.fixture
async def client(address):
    async with aiohttp.ClientSession(address) as session:
        yield session


def saying(scene, text, **more):
    ana = scene.people[0]
    return {"person": ana, "channel": scene.channels_of(ana)[0], "text": text, **more}


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        (" @FactBot orders > 100 & <b>?\r\n", "<@U1> orders &gt; 100 &amp; &lt;b&gt;?"),
        ("@ana, see #data. @nobody #1", "<@U2>, see <#C1|data>. @nobody #1"),
        ("@here <!channel>", "<!here> &lt;!channel&gt;"),
        ("ana@example.org", "<mailto:ana@example.org|ana@example.org>"),
        ("site:shop.example.org", "site:<http://shop.example.org|shop.example.org>"),
        ("(https://example.org/?a=1&b=2).", "(<https://example.org/?a=1&amp;b=2>)."),
    ],
)
def test_text_is_encoded_as_slack_sends_it(typed, sent):
    assert encode(typed, {"@factbot": "U1", "@ana": "U2", "#data": "C1"}) == sent


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.org"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "example.org", "Origin": "http://example.org"},
        {"Host": "localhost.example.org"},
    ],
)
async def test_other_origins_and_hosts_can_neither_ask_nor_read(scene, client, headers):
    body = saying(scene, "@factbot revenue")

    response = await client.post("/api/say", json=body, headers=headers)
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await client.ws_connect("/api/live", headers=headers)

    assert response.status == 403
    assert scene.slack.messages(body["channel"]) == []


async def test_a_form_is_refused_and_the_page_cannot_be_framed(client):
    assert (await client.post("/api/say", data={"text": "revenue"})).status == 415
    assert "frame-ancestors 'none'" in (await client.get("/")).headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("text", "more", "cause"),
    [
        (" \n", {}, "can't be empty"),
        ("x" * 40_001, {}, "at most 40,000 characters"),
        ("/asks revenue", {}, "Try /ask"),
        ("/ask revenue", {"thread_ts": "1.000001"}, "in a thread"),
        ("revenue", {"person": "U0NOBODY1"}, "no such person"),
        ("revenue", {"channel": "C0NOWHERE"}, "not in that conversation"),
        (None, {}, "text Input should be a valid string"),
    ],
    ids=range(7),
)
async def test_a_refusal_names_its_cause(scene, client, text, more, cause):
    response = await client.post("/api/say", json=saying(scene, text, **more))

    assert response.status == 400
    assert cause in await response.text()
