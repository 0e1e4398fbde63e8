"""Chores on a Gitea with 300 issues: how it is set up, each chore's script, and what Gitea must show afterwards."""

import base64
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import httpx2

from harness.gitea import Gitea, User

REPOSITORIES = ["garage", "shop", "yard"]
ISSUES_EACH, STALE, TO_MOVE = 100, 41, 30
FILE = "".join(
    f"Line {n:03} of the manual: añade aceite, check the tyres, and tighten each bolt.\n" for n in range(1, 147)
)


@dataclass
class Garage:
    """One user's repositories."""

    user: User
    direct: httpx2.Client
    milestone: int = 0

    @property
    def repo(self) -> str:
        return json.dumps({"owner": self.user.name, "repo": "garage"})

    def at(self, path: str) -> str:
        return f"/repos/{self.user.name}/garage/{path}"

    def count(self, **filters: str) -> int:
        return int(self.direct.get(self.at("issues"), params=filters).headers["x-total-count"])

    def post(self, path: str, **body: Any) -> Any:
        return self.direct.post(path, json=body).raise_for_status().json()


def labels_of(repository: str, number: int) -> list[str]:
    in_garage = {"stale": number < STALE, "spring": number >= ISSUES_EACH - TO_MOVE} if repository == "garage" else {}
    return [name for name, has in {"bug": number % 2 == 0, "parts": number % 3 == 0, **in_garage}.items() if has]


def set_up(gitea: Gitea) -> Garage:
    user = gitea.new_user()
    garage = Garage(user, gitea.direct(user))
    for repository in REPOSITORIES:
        garage.post("/user/repos", name=repository, private=True)
        path = f"/repos/{user.name}/{repository}"
        names = ["bug", "parts", "stale", "spring"]
        ids = {name: garage.post(f"{path}/labels", name=name, color="#00aabb")["id"] for name in names}
        for number in range(ISSUES_EACH):
            labels = [ids[name] for name in labels_of(repository, number)]
            garage.post(f"{path}/issues", title=f"Job {number}", body="It squeals when it brakes.", labels=labels)
    garage.milestone = garage.post(garage.at("milestones"), title="Spring")["id"]
    garage.post(garage.at("contents/manual.txt"), content=base64.b64encode(FILE.encode()).decode())
    return garage


@dataclass
class Chore:
    name: str
    # With REPO, OWNER and MILESTONE to fill in.
    template: str
    is_done: Callable[[Garage, Any], bool]


def filled(template: str, garage: Garage) -> str:
    code = template.replace("REPO", garage.repo).replace("OWNER", json.dumps(garage.user.name))
    return code.replace("MILESTONE", str(garage.milestone))


def is_top_label(_: Garage, answer: Any) -> bool:
    counts = Counter(name for each in REPOSITORIES for n in range(ISSUES_EACH) for name in labels_of(each, n))
    return bool(answer == list(counts.most_common(1)[0]))


def is_edited(garage: Garage, _: Any) -> bool:
    lines = FILE.split("\n")
    return garage.direct.get(garage.at("raw/manual.txt")).text == "\n".join([*lines[:2], "Señal 🚗", *lines[3:]])


TOP_LABEL = Chore(
    "Find the label with the most open issues, over 10 pages",
    """const n = {};
for await (const i of items("issue_search_issues", {params: {owner: OWNER, limit: 30}}))
  for (const l of i.labels) n[l.name] = (n[l.name] ?? 0) + 1;
return Object.entries(n).sort((a, b) => b[1] - a[1])[0]""",
    is_top_label,
)
CLOSE_STALE = Chore(
    f"Close {STALE} stale issues",
    """const repo = REPO;
for await (const i of items("issue_list_issues", {params: {...repo, labels: "stale"}}))
  await call("issue_edit_issue", {params: {...repo, index: i.number}, body: {state: "closed"}})""",
    lambda garage, _: (garage.count(state="closed"), garage.count(state="open", labels="stale")) == (STALE, 0),
)
MOVE = Chore(
    f"Move {TO_MOVE} issues to a milestone",
    """const repo = REPO;
for await (const i of items("issue_list_issues", {params: {...repo, labels: "spring"}}))
  await call("issue_edit_issue", {params: {...repo, index: i.number}, body: {milestone: MILESTONE}})""",
    lambda garage, _: (
        garage.count(milestones="Spring") == garage.count(milestones="Spring", labels="spring") == TO_MOVE
    ),
)
EDIT = Chore(
    "Edit line 3 of an 11.6 kB file",
    """const params = {...REPO, filepath: "manual.txt"};
const {sha, content} = await call("repo_get_contents", {params});
const lines = fromBase64(content).split("\\n");
lines[2] = "Señal 🚗";
await call("repo_update_file", {params, body: {sha, content: toBase64(lines.join("\\n"))}})""",
    is_edited,
)
