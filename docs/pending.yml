# A GitHub workflow that shares the pending discussions among eight jobs.
# Copy it to .github/workflows/, and fill in where git-discuss comes from.
name: Pending discussions
on: workflow_dispatch
permissions:
  contents: read
concurrency: pending-discussions
jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      shares: ${{ steps.list.outputs.shares }}
    steps:
      - uses: actions/checkout@v5
      - uses: __OWNER__/git-discuss@__REF__
        with:
          install-only: true
      - id: list
        shell: bash
        run: |
          shares=$(git discuss list --pending --json | jq -c 'to_entries | group_by(.key % 8) | map({paths: map(.value.path)})')
          echo "shares=$shares" >>"$GITHUB_OUTPUT"
  turn:
    needs: plan
    if: needs.plan.outputs.shares != '[]'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    strategy:
      fail-fast: false
      matrix:
        share: ${{ fromJSON(needs.plan.outputs.shares) }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: __OWNER__/git-discuss@__REF__
        with:
          install-only: true
      - shell: bash
        env:
          SHARE: ${{ toJSON(matrix.share) }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          git config user.name git-discuss
          git config user.email git-discuss@noreply.invalid
          # These commands print replies, which must not act as workflow commands.
          echo "::stop-commands::$(openssl rand -hex 16)"
          jq -j '.paths[] | "./\(.)\u0000"' <<<"$SHARE" | xargs -0 -n 1 git discuss turn --push
