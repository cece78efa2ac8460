name: git-discuss
description: A panel reviews the proposals in a pull request, and a commit status holds the merge until they are decided.
inputs:
  install-only:
    description: Put git-discuss on PATH without running `git discuss ci`.
    default: "false"
outputs:
  state:
    description: The gate's state, which is success, pending, failure or error.
    value: ${{ steps.ci.outputs.state }}
  commit:
    description: The commit that was judged, which is the job's own where it pushed one.
    value: ${{ steps.ci.outputs.commit }}
  discussions:
    description: A JSON list with the path, phase, status, state and reason of each discussion.
    value: ${{ steps.ci.outputs.discussions }}
runs:
  using: composite
  steps:
    - id: release
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/.ci/action-install" download'
    - if: steps.release.outputs.cache-key
      id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/git-discuss/bin
        key: ${{ steps.release.outputs.cache-key }}
    - if: steps.release.outputs.cache-key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action-install" build'
    - if: steps.release.outputs.cache-key && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/git-discuss/bin
        key: ${{ steps.release.outputs.cache-key }}
    - if: inputs.install-only != 'true'
      id: ci
      shell: bash
      env:
        GITHUB_TOKEN: ${{ github.token }}
      run: git-discuss ci
