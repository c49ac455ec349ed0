from tests.support.commands import factbot


async def test_each_command_is_listed_with_a_whole_sentence(tmp_path):
    ran = await factbot(tmp_path, "--help", COLUMNS=80)

    listed = dict(line.split(maxsplit=1) for line in ran.out.partition("Commands:\n")[2].splitlines())
    assert list(listed) == ["serve", "demo", "ask", "doctor", "manifest", "export", "forget"]
    assert [text for text in listed.values() if text.endswith("...")] == []
    assert "<bool>" not in ran.out
