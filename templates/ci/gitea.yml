# A panel reviews the proposals in each pull request. To merge, require the status `git-discuss` and one approval.
name: Discuss

on:
  # Runs this file as the base branch has it. A stranger's pull request calls no model unasked.
  # On a fork's, only these events have secrets: after a command, add a label to start the job.
  pull_request_target:
    types: [opened, reopened, synchronize, edited, labeled]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]
  issue_comment:
    types: [created]

# The job's own token writes nothing: GIT_DISCUSS_TOKEN does.
permissions:
  contents: read

jobs:
  panel:
    # Not for an issue, nor for the tool's own words.
    if: >-
      (github.event_name != 'issue_comment' || github.event.issue.pull_request) &&
      !startsWith(github.event.comment.body || github.event.review.content, '<!-- git-discuss ')
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: discuss-${{ github.event.pull_request.number || github.event.issue.number }}
      cancel-in-progress: false
    steps:
      - uses: https://github.com/dtolnay/rust-toolchain@stable
      # No checkout: the branch is read as data.
      - uses: https://__HOST__/__OWNER__/git-discuss@__REF__
        env:
          # The token of a bot account that administers this repository.
          GIT_DISCUSS_TOKEN: ${{ secrets.GIT_DISCUSS_TOKEN }}
          GIT_DISCUSS_MODEL: ${{ vars.GIT_DISCUSS_MODEL }}
          # One of these is enough.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
