# A panel reviews the proposals in each pull request. Require the status `git-discuss` to merge.
name: Discuss

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, ready_for_review]
  pull_request_review:
    types: [submitted, dismissed]
  pull_request_review_comment:
    types: [created]
  issue_comment:
    types: [created]
  merge_group:
  # These only install. Where git-discuss is built from source, they fill the cache that a comment's job may only read.
  push:
    paths: [.github/workflows/discuss.yml]
  schedule:
    - cron: "17 4 * * 1,4"

permissions: {}

jobs:
  panel:
    # Not for an issue, nor for the tool's own words.
    if: >-
      (github.event_name != 'issue_comment' || github.event.issue.pull_request) &&
      !startsWith(github.event.comment.body || github.event.review.body, '<!-- git-discuss ')
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # One job at a time. Each job handles all that waits, so a dropped one loses nothing.
    # A job without secrets has a group of its own, or it would drop one that has them.
    concurrency:
      group: >-
        discuss-${{ github.event.pull_request.number || github.event.issue.number || github.ref }}-${{
        github.event.pull_request.head.repo.id != github.event.pull_request.base.repo.id ||
        github.actor == 'dependabot[bot]' }}
      cancel-in-progress: false
    permissions:
      contents: write # the panel's commits, and its record
      pull-requests: write # its review and its answers
      statuses: write # the gate
    env:
      HAS_APP: ${{ secrets.GIT_DISCUSS_APP_KEY != '' }}
    steps:
      # Optional. After a push with the job's own token, your other checks wait for approval to run.
      - if: env.HAS_APP == 'true'
        id: app
        uses: actions/create-github-app-token@v3
        with:
          app-id: ${{ vars.GIT_DISCUSS_APP_ID }}
          private-key: ${{ secrets.GIT_DISCUSS_APP_KEY }}
      # No checkout: the branch is read as data.
      - uses: __OWNER__/git-discuss@__REF__
        env:
          GIT_DISCUSS_TOKEN: ${{ steps.app.outputs.token || secrets.GIT_DISCUSS_TOKEN }}
          GIT_DISCUSS_MODEL: ${{ vars.GIT_DISCUSS_MODEL }}
          # One of these is enough.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
