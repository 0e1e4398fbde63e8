"""`wholeapi demo` plays to its end, and the settings that it prints work in another client."""

import json
from pathlib import Path

from harness import assistant, programs, servers


def test_the_tour_ignores_the_users_own_settings_and_leaves_nothing_behind(tmp_path: Path) -> None:
    closed = f"127.0.0.1:{programs.free_port()}"
    programs.run([servers.wholeapi(), "demo"])  # Once it is built, it needs no Cargo on the PATH.
    own = {
        "WHOLEAPI_CACHE_DIR": str(servers.unoptimised_cache()),
        "WHOLEAPI_DATABASE_URL": f"postgres://{closed}/production",
        "WHOLEAPI_DEMO_SCOPES": "none",
        "http_proxy": f"http://{closed}",
        "HOME": str(tmp_path),
        "TMPDIR": str(tmp_path),
    }

    tour = programs.run([servers.wholeapi(), "demo"], env=own)

    assert "Did you mean `city`?" in tour
    first, retry = [line for line in tour.splitlines() if line.startswith("< ") and '"title":"Van"' in line]
    assert first == retry
    assert '"name":"Priya Nair"' in tour
    assert '"writes":[]' in tour
    assert "000-00-0003" not in tour
    assert "Unknown operation `contact_delete`" in tour
    assert list(tmp_path.iterdir()) == []


def test_the_printed_settings_connect_the_official_client(tmp_path: Path) -> None:
    tour = programs.run([servers.wholeapi(), "demo"])
    settings, _ = json.JSONDecoder().raw_decode(tour, tour.index('{\n  "mcpServers"'))
    entry = settings["mcpServers"]["demo"]
    client = assistant.on_stdio(
        [entry["command"], *entry["args"]], {**entry["env"], "WHOLEAPI_STATE_DIR": str(tmp_path)}
    )

    with assistant.connected(client) as connected:
        leads = connected.call("leads_list").json()["data"]
        assert {lead["title"] for lead in leads} == {"Family hybrid", "Used pickup"}
        moved = connected.call("PUT /leads/{id}/stage", params={"id": leads[0]["id"]}, body={"stage": "won"})
        assert moved.json()["stage"] == "won"
        assert connected.call("vehicles_list").json()["total"] == 4
