"""Each way to ask."""


async def test_a_mention_is_answered_in_one_message_and_its_thread_takes_follow_ups(world):
    world.factql.seconds = 4
    question, answer = await world.answered("Top 5 customers by spend")

    seen = [version.plain for version in answer.versions]
    assert "SELECT" not in seen[0]
    assert any("SELECT" in state and "Stop" in state for state in seen)
    (sql,) = world.sql("SELECT sql FROM turns")[0]
    for name, spend in world.factql.shop.query(sql):
        assert name in answer.plain
        assert f"{spend:.2f}" in answer.plain
    assert "written by AI" in answer.plain

    world.factql.seconds = 0
    await world.reply(question, "and last month?")
    await world.ending(question, 2)
    first, second = world.factql.calls
    assert (second.query, second.session_id) == ("and last month?", first.chat_id)
    assert second.end_user == f"slack:{world.slack.team_id}:{world.ana}"
    assert len(world.from_bot(world.data)) == 2
    assert world.slack.violations == []
