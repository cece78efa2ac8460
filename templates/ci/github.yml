# A panel reviews the proposals in each pull request. Require the status `git-discuss` to merge.
name: Discuss

on:
  pull_request:
    types: [opened, reopened, synchronize, edited]
  pull_request_review:
    types: [submitted, dismissed]
  issue_comment:
    types: [created]

permissions: {}

jobs:
  panel:
    if: >-
      github.event_name != 'issue_comment' ||
      (github.event.issue.pull_request && startsWith(github.event.comment.body, '/'))
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # One job at a time. Each job handles all that waits, so a dropped one loses nothing.
    concurrency:
      group: discuss-${{ github.event.pull_request.number || github.event.issue.number }}
      cancel-in-progress: false
    permissions:
      contents: write # the panel's commits, and its record
      pull-requests: write # the summary comment
      statuses: write # the gate
    steps:
      # No checkout: the branch is read as data.
      - uses: __OWNER__/git-discuss@__REF__
        env:
          # Optional. A push with the job's own token starts none of your other checks.
          GIT_DISCUSS_TOKEN: ${{ secrets.GIT_DISCUSS_TOKEN }}
          GIT_DISCUSS_MODEL: ${{ vars.GIT_DISCUSS_MODEL }}
          # One of these is enough.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
