import asyncio
import time

import pytest
from sqlalchemy import func, select, update

from bot.core.answer import Outcome
from bot.core.events import Fault
from bot.core.question import Question
from bot.sandbox.hitkeep import HitKeepSandbox
from bot.sources.hitkeep.signing_in import Linked
from bot.sources.source import SourceError
from bot.store import sign_ins
from bot.store.sign_ins import SignIn, SignInAttempt, SignInLink
from tests.support.sources import DANA, EMAIL, OMAR, PASSWORD, SHOP, answer_to, new_link, sign_in

DAY = 86400
EXTEND = "/api/auth/session/extend"


@pytest.fixture
def database(replicas):
    return replicas.database()


async def make_due(database):
    await database.write(lambda session: session.execute(update(SignIn).values(extend_at=0)))


async def cookies_of(source):
    return (await source.accounts.session(DANA)).cookies


def extensions(server):
    return sum(path.endswith(EXTEND) for _, path in server.requests)


async def test_each_person_asks_with_their_own_session(hitkeep, hitkeep_server):
    hitkeep_server.add_account("omar@example.org", PASSWORD, sites=[SHOP])
    await sign_in(hitkeep, OMAR, "omar@example.org")
    hitkeep_server.expire_tokens()
    for asker in (DANA, OMAR, DANA):
        await answer_to(hitkeep, "visits", asker)
    assert [call.email for call in hitkeep_server.calls] == [EMAIL, "omar@example.org", EMAIL]
    assert (await hitkeep.server.call("GET", "/api/sites")).status == 401


async def test_the_database_holds_no_secret_in_the_clear(hitkeep, database):
    token = (await hitkeep.accounts.sign_in_url(DANA, "Dana")).rpartition("/")[2]
    cookies = await cookies_of(hitkeep)
    stored = await database.read(
        lambda session: repr(
            [session.execute(select(model.__table__)).all() for model in (SignIn, SignInLink)]
        )
    )
    assert EMAIL in stored
    assert not any(secret in stored for secret in (cookies.token, cookies.remember, PASSWORD, token))


async def test_cookies_open_only_with_their_key_server_and_person(
    replicas, hitkeep, hitkeep_server, database
):
    async with HitKeepSandbox() as elsewhere:
        for source in (
            replicas.hitkeep(elsewhere),
            replicas.hitkeep(hitkeep_server, factbot_secret_key="x" * 32),
        ):
            assert await source.accounts.linked_as(DANA) is None
            with pytest.raises(SourceError) as refused:
                await source.prepare(Question("visits", DANA))
            assert refused.value.failure.fault is Fault.SIGN_IN
        assert elsewhere.requests == []
    assert await hitkeep.accounts.linked_as(DANA) == EMAIL
    await database.write(lambda session: session.execute(update(SignIn).values(asker=OMAR)))
    assert await hitkeep.accounts.linked_as(OMAR) is None


async def test_a_renewed_token_is_kept(hitkeep, hitkeep_server):
    await answer_to(hitkeep, "visits")
    before = await cookies_of(hitkeep)
    hitkeep_server.expire_tokens()
    assert (await answer_to(hitkeep, "visits")).outcome is Outcome.ANSWERED
    after = await cookies_of(hitkeep)
    assert (after.token != before.token, after.remember, extensions(hitkeep_server)) == (
        True,
        before.remember,
        0,
    )


async def test_an_extension_is_due_halfway_and_outlives_the_first_cookie(hitkeep, hitkeep_server, database):
    due = (await hitkeep.accounts.session(DANA)).row.extend_at
    assert round((due - time.time()) / DAY) == 15
    hitkeep_server.advance(16 * DAY)
    await make_due(database)
    await answer_to(hitkeep, "visits")
    hitkeep_server.advance(20 * DAY)
    assert (await answer_to(hitkeep, "visits")).outcome is Outcome.ANSWERED


async def test_replicas_extend_once_and_all_get_answers(replicas, hitkeep, hitkeep_server, database):
    sources = [hitkeep, replicas.hitkeep(hitkeep_server), replicas.hitkeep(hitkeep_server)]
    await make_due(database)
    hitkeep_server.expire_tokens()
    answers = await asyncio.gather(*(answer_to(source, "visits") for source in sources * 4))
    assert {answer.outcome for answer in answers} == {Outcome.ANSWERED}
    assert (extensions(hitkeep_server), sum(call.paid for call in hitkeep_server.calls)) == (1, 12)


async def test_a_question_refused_for_a_rotated_cookie_goes_again_with_the_new(
    hitkeep, hitkeep_server, database
):
    hitkeep_server.fail(503)
    events = hitkeep.ask(await hitkeep.prepare(Question("visits", DANA)))
    await anext(events)
    await make_due(database)
    await hitkeep.accounts.extended(DANA)
    hitkeep_server.expire_tokens()
    _ = [event async for event in events]
    assert [call.status for call in hitkeep_server.calls] == [503, 401, 200]


@pytest.mark.parametrize("then", ["stop", "disconnect"])
async def test_an_extension_in_flight_is_not_lost(hitkeep, hitkeep_server, database, account, then):
    question = await hitkeep.prepare(Question("visits", DANA))
    await make_due(database)
    asking = asyncio.ensure_future(anext(hitkeep.ask(question)))
    while not extensions(hitkeep_server):  # noqa: ASYNC110
        await asyncio.sleep(0)
    asking.cancel()
    if then == "disconnect":
        await hitkeep.accounts.unlink(DANA)
    await asyncio.gather(*hitkeep.accounts._extensions)
    hitkeep_server.expire_tokens()
    if then == "stop":
        assert (await answer_to(hitkeep, "visits")).outcome is Outcome.ANSWERED
    else:
        assert account.remembered._issued == {}


async def test_a_failed_extension_does_not_fail_the_question(hitkeep, hitkeep_server, database):
    await make_due(database)
    hitkeep_server.fail(500, path=EXTEND)
    for _ in range(2):
        assert (await answer_to(hitkeep, "visits")).outcome is Outcome.ANSWERED
    assert extensions(hitkeep_server) == 1


@pytest.mark.parametrize("noticed_by", ["401", "extension"])
async def test_a_revoked_session_asks_for_a_new_sign_in(hitkeep, hitkeep_server, database, noticed_by):
    await answer_to(hitkeep, "visits")
    hitkeep_server.revoke(EMAIL)
    if noticed_by == "401":
        hitkeep_server.expire_tokens()
    else:
        await make_due(database)
    answer = await answer_to(hitkeep, "visits")
    assert (answer.outcome, answer.fault, extensions(hitkeep_server)) == (Outcome.HELD, Fault.SIGN_IN, 0)
    assert await hitkeep.accounts.linked_as(DANA) is None


async def test_unlinking_signs_out_and_ends_open_links(hitkeep, account):
    cookies, url = await cookies_of(hitkeep), await hitkeep.accounts.sign_in_url(DANA, "Dana")
    assert await hitkeep.accounts.unlink(DANA)
    assert account.remembered.find(cookies.remember) is None
    assert await hitkeep.accounts.linked_as(DANA) is None
    assert await hitkeep.accounts.find_link(url.rpartition("/")[2]) is None


async def test_unlinking_forgets_even_when_hitkeep_is_down(hitkeep, hitkeep_server):
    hitkeep_server.fail(503, path="/api/logout", times=3)
    assert not await hitkeep.accounts.unlink(DANA)
    assert await hitkeep.accounts.linked_as(DANA) is None


async def test_linking_another_account_ends_the_first_and_its_sites(hitkeep, hitkeep_server, account):
    await answer_to(hitkeep, "visits")
    first, other = (
        await cookies_of(hitkeep),
        next(domain for domain in hitkeep_server.sites if domain != SHOP),
    )
    hitkeep_server.add_account("other@example.org", PASSWORD, sites=[other])
    await sign_in(hitkeep, DANA, "other@example.org")
    assert account.remembered.find(first.remember) is None
    assert (await hitkeep.prepare(Question("visits", DANA))).target.label == other


async def test_a_cookie_pasted_twice_still_works_and_is_replaced_at_first_use(
    hitkeep, hitkeep_server, account
):
    pasted = account.browser_cookie()
    for _ in range(2):
        assert await hitkeep.signing_in.with_cookie(await new_link(hitkeep), pasted) == Linked(EMAIL)
    hitkeep_server.expire_tokens()
    assert (await answer_to(hitkeep, "visits")).outcome is Outcome.ANSWERED
    assert account.remembered.find(pasted) is None


async def test_purge_and_forget(hitkeep, database):
    def counts(session):
        return [
            session.scalar(select(func.count()).select_from(m)) for m in (SignIn, SignInLink, SignInAttempt)
        ]

    for asker in (DANA, OMAR):
        await hitkeep.signing_in.with_password(await new_link(hitkeep, asker), "browser", EMAIL, "wrong")
    await database.write(sign_ins.purge, time.time())
    assert await database.read(counts) == [1, 2, 2]
    await database.write(sign_ins.forget, DANA)
    assert await database.read(counts) == [0, 1, 1]
    await database.write(sign_ins.purge, time.time() + 601)
    assert await database.read(counts) == [0, 0, 0]
