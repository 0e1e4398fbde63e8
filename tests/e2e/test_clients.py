"""Real assistants load what `config` writes, and hand their model what it needs to go on."""

import json
import re

import pytest

from harness import clients, servers

WRITE = {"operation_id": "POST /faqs", "body": {"question": "Open?", "answer": "Yes."}}


@pytest.mark.parametrize("client", clients.PACKAGES)
def test_the_model_hears_of_a_cursor_and_of_a_replay(client, tmp_path):
    calls = [{"operation_id": "locations_list"}, WRITE, WRITE]
    outcome = clients.converse(client, servers.pinned_server(), calls, tmp_path)
    long, first, repeat = outcome["heard"]
    assert re.search(r'cursor\\?":\\?"\w+-\d+', long), long[-1000:]
    piece = clients.LONG_ANSWER[:35_000]
    assert piece in long or json.dumps(piece)[1:-1] in long, "the client cut the piece"
    assert "Nothing was sent now" in repeat and "Nothing was sent" not in first
    assert outcome["writes"] == 1
