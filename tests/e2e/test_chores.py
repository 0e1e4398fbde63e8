"""Whole chores on a live Gitea, each in one call of `run_script`."""

import json

import pytest

from harness import chores


@pytest.fixture(scope="module")
def garage(gitea):
    garage = chores.set_up(gitea)
    yield garage
    garage.direct.close()


@pytest.fixture
def run(connect, gitea_server, gitea, garage):
    options = ["--scripts", "--allow-write", "issue,repository"]
    assistant = connect(gitea_server, gitea.api_url, garage.user.token, *options)
    return lambda chore, **more: assistant.use("run_script", code=chores.filled(chore.template, garage), **more)


def test_the_top_label_takes_under_500_bytes(run, garage):
    answer = run(chores.TOP_LABEL)
    assert chores.TOP_LABEL.is_done(garage, answer.json())
    assert answer.notice["calls"] == 10
    assert len(chores.filled(chores.TOP_LABEL.template, garage) + "".join(answer.blocks)) < 500


def test_stale_issues_are_previewed_and_then_closed(run, garage):
    preview = run(chores.CLOSE_STALE, dry_run=True).notice["writes"]
    assert sorted(write["params"]["index"] for write in preview) == list(range(1, chores.STALE + 1))
    assert garage.count(state="closed") == 0

    assert chores.CLOSE_STALE.is_done(garage, run(chores.CLOSE_STALE).json())


def test_issues_move_to_a_milestone(run, garage):
    assert chores.MOVE.is_done(garage, run(chores.MOVE).json())


def test_one_line_is_edited_with_under_a_kilobyte(run, garage):
    assert len(json.dumps(chores.filled(chores.EDIT.template, garage))) < 1_000
    assert chores.EDIT.is_done(garage, run(chores.EDIT).json())
