"""Follows docs/guide.md on a live Gitea. The commands, the token's scopes and the calls all come from the page."""

import json
import os
import re
from pathlib import Path

from harness import assistant, programs, servers

GUIDE = programs.ROOT / "docs/guide.md"
ADDRESS = "https://git.example.com"


def commands(text):
    """The shell blocks, but for the installation, which test_install.py covers."""
    blocks = re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    return "".join(block for block in blocks if not block.startswith("cargo install"))


def shell(script, home):
    """Runs as a reader would, in a home of its own, with the tests' command, toolchain and build cache."""
    variables = {
        "PATH": f"{servers.wholeapi().parent}{os.pathsep}{os.environ['PATH']}",
        "CARGO_HOME": os.environ.get("CARGO_HOME", str(Path.home() / ".cargo")),
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        "HOME": str(home),
        "CLAUDE_CONFIG_DIR": str(home),
        "WHOLEAPI_STATE_DIR": str(home / "state"),
    }
    return programs.run(["bash", "-euc", script], cwd=home, env=programs.environment(variables))


def test_the_guide_leads_to_a_closed_issue(gitea, tmp_path):
    user = gitea.new_user()
    page = GUIDE.read_text(encoding="utf-8")
    assert ADDRESS in page
    page = page.replace(ADDRESS, gitea.url).replace('"ana"', json.dumps(user.name))
    before, conversation, after = re.split(r"^```text\n(.*?)^```", page, flags=re.MULTILINE | re.DOTALL)

    scopes = ",".join(re.findall(r"`((?:read|write):\w+)`", before))
    options = ["--username", user.name, "--token-name", "guide", "--scopes", scopes, "--raw"]
    token = gitea.command("admin", "user", "generate-access-token", *options).split()[-1]
    (tmp_path / "token").write_text(f"{token}\n")

    with gitea.direct(user) as direct:
        issues = f"/repos/{user.name}/garage/issues"
        direct.post("/user/repos", json={"name": "garage"}).raise_for_status()
        direct.post(issues, json={"title": "Brakes squeal"}).raise_for_status()

        assert "was accepted" in shell(commands(before), tmp_path)

        [entry] = json.loads((tmp_path / ".claude.json").read_text())["mcpServers"].values()
        with assistant.connected(assistant.on_stdio([entry["command"], *entry["args"]], entry["env"])) as client:
            for tool, arguments, shown in re.findall(r"^> (\w+) (.*)\n< (.*)$", conversation, re.MULTILINE):
                answer = client.use(tool, **json.loads(arguments))
                if "…" in shown:
                    for member in re.findall(r'"\w+":"\w+"', shown):
                        assert member in answer.text
                else:
                    assert answer.json() == json.loads(shown)
            refused = client.call("repo_delete", params={"owner": user.name, "repo": "garage"})
            assert refused.text.startswith("Unknown operation")

        assert direct.get(f"{issues}/1").json()["state"] == "closed"

    assert "issue_edit_issue" in shell(commands(after), tmp_path)
    assert (tmp_path / "gitea.mcpb").read_bytes().startswith(b"PK")
