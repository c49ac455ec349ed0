"""`factbot demo` from end to end: the real bot, driven through the page."""

import asyncio
import csv
import re
from collections import Counter
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
from playwright.async_api import expect

from bot.sandbox.factql import FactQLSandbox
from tests.support.browser import Chat, button, demo_command, from_bot, printed_address, rows


@pytest.fixture
async def chat(window, tmp_path):
    async with demo_command(tmp_path) as process:
        yield await Chat.open(window, await printed_address(process))


@pytest.fixture
async def shop(chat):
    """A second copy of the demo's shop: a date always has the same orders."""
    shown = await chat.sidebar.get_by_text("It is ").inner_text()
    return FactQLSandbox(today=datetime.strptime(shown, "It is %b %d, %Y").date()).shop


def top_customers(shop, first=date.min, last=date.max):
    spend = Counter()
    orders = "SELECT name, ordered_on, total_cents FROM orders JOIN customers c ON c.id = customer_id"
    for name, day, cents in shop.query(orders):
        spend[name] += cents if first <= date.fromisoformat(day) <= last else 0
    return [[name, str(Decimal(cents).scaleb(-2))] for name, cents in spend.most_common(5)]


async def answered(message):
    await expect(button(message, "Ask again")).to_be_visible()
    return message


async def figures(message):
    return [[label, figure.replace(",", "")] for label, figure in await rows(await answered(message))]


async def test_one_message_becomes_the_answer_and_the_thread_takes_a_follow_up(chat, shop):
    await button(chat.channel, "Top 5 customers by spend").click()

    answers = from_bot(chat.thread)
    await expect(answers.filter(has_text="Stop").locator("pre")).to_contain_text("SELECT")
    assert await figures(answers) == top_customers(shop)
    await expect(answers.locator(".chart rect")).to_have_count(5)
    await expect(answers.locator("pre")).to_be_hidden()

    await chat.say(chat.thread, "and last month?")

    month_end = shop.today.replace(day=1) - timedelta(days=1)
    assert await figures(answers.nth(1)) == top_customers(shop, month_end.replace(day=1), month_end)

    await button(answers.first, "Download CSV").click()
    async with chat.page.expect_download() as download:
        await chat.thread.get_by_role("link", name=".csv").click()
    text = await asyncio.to_thread((await (await download.value).path()).read_text, "utf-8-sig")
    assert list(csv.reader(text.splitlines()))[1:] == top_customers(shop)


async def test_a_private_answer_is_seen_by_others_once_shared_and_until_deleted(chat, shop):
    await chat.say(chat.channel, "/ask Top 5 customers by spend")
    answer = from_bot(chat.channel).filter(has=chat.page.locator("table"))
    await expect(answer).to_contain_text("Only visible to you")
    await chat.become("Ben Sample")
    await expect(from_bot(chat.channel)).to_have_count(0)

    await chat.become("Ana Sample")
    await button(answer, "Share to channel").click()
    await chat.become("Ben Sample")
    assert await figures(answer) == top_customers(shop)

    await chat.become("Ana Sample")
    shared = answer.filter(has_not_text="Only visible to you")
    await button(shared, "Delete").click()
    await button(chat.dialog, "Delete").click()
    await expect(shared).to_have_count(0)


async def test_the_bot_answers_a_mention_once_it_is_invited(chat, shop):
    await chat.choose("random")
    await chat.say(chat.channel, "/invite @factbot ")
    await button(chat.channel, "Top 5 customers by spend").click()

    assert await figures(from_bot(chat.thread)) == top_customers(shop)


async def test_a_question_in_a_shared_channel_is_answered_in_the_direct_message(chat, shop):
    await chat.choose("partners")
    await button(chat.channel, "Top 5 customers by spend").click()
    await expect(chat.sidebar.get_by_label("unread")).to_be_visible()
    await expect(chat.page.locator("table")).to_have_count(0)

    await chat.choose("factbot")

    assert await figures(from_bot(chat.channel).last) == top_customers(shop)


async def test_signing_in_to_hitkeep_answers_the_waiting_question_with_a_chart(chat, window):
    await chat.choose("factbot")
    await button(chat.channel, "hitkeep: why did sign-ups dip?").click()
    prompt = from_bot(chat.channel).filter(has_text="your sample HitKeep sign-in")
    await expect(prompt).to_be_visible()
    email, password = await prompt.locator("dd").all_inner_texts()

    async with window.expect_page() as opened:
        await prompt.get_by_role("button", name="Sign in to HitKeep").click()
    page = await opened.value
    await page.get_by_label("HitKeep email").fill(email)
    await page.get_by_label("Password").fill(password)
    await button(page, "Sign in").click()
    await expect(page.get_by_role("heading")).to_have_text("HitKeep is connected")
    await page.close()

    answer = await answered(from_bot(chat.channel).filter(has=chat.page.locator(".chart")))
    await expect(answer.locator(".chart rect").first).to_be_attached()


async def test_a_schedule_run_from_home_shows_what_changed_overnight(chat, shop):
    orders_today = "SELECT COUNT(*) FROM orders WHERE ordered_on = CURRENT_DATE"
    await button(chat.channel, "How many orders today?").click()
    await button(from_bot(chat.thread), "Schedule").click()
    await chat.dialog.locator("footer .primary").click()
    await expect(chat.dialog).to_have_count(0)
    [[before]] = shop.query(orders_today)

    await chat.choose("Move the shop on a day")
    shop.advance_day()
    await expect(chat.sidebar).to_contain_text(f"{shop.today:%b} {shop.today.day},")
    await chat.choose("App Home")
    await button(chat.channel, "Run now").click()
    await chat.choose("factbot")

    [[after]] = shop.query(orders_today)
    digest = from_bot(chat.channel).filter(has_text="Same query")
    await expect(digest).to_contain_text(re.compile(rf"{before}\D+{after}|{after}\D+{before}"))
    await expect(button(digest, "Pause")).to_be_visible()
