name: Update the API

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

jobs:
  update:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - name: Install wholeapi
        run: cargo install --locked --path vendor/wholeapi/command

      - name: Fetch the document
@ENV@
        run: |
          wholeapi update @DOCUMENT@ --format markdown@OPTIONS@ > "$RUNNER_TEMP/diff.md"
          cat "$RUNNER_TEMP/diff.md" >> "$GITHUB_STEP_SUMMARY"

      - name: Propose the update
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git diff --quiet -- @DOCUMENT@ && exit 0
          # A pull request from a workflow starts no other workflow, so the test runs here.
          INSTA_UPDATE=always cargo test
          git switch --force-create api-update
          git add -- @DOCUMENT@ snapshots
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit --message 'Update the API'
          git push --force origin api-update
          # GitHub takes a body of 65,536 characters. The job's summary has the whole diff.
          head -c 60000 "$RUNNER_TEMP/diff.md" > "$RUNNER_TEMP/body.md"
          if [ -n "$(gh pr list --head api-update --json number --jq '.[].number')" ]; then
            gh pr edit api-update --body-file "$RUNNER_TEMP/body.md"
          else
            gh pr create --head api-update --title 'Update the API' --body-file "$RUNNER_TEMP/body.md"
          fi
