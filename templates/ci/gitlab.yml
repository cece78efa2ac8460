# A panel reviews the proposals in each merge request. The job fails until they are decided.
# Comments and approvals start no pipeline: run the job again, and it reads them.
# It needs the masked variables GIT_DISCUSS_TOKEN and a model vendor's key.
discuss:
  image: rust:1
  needs: []
  inherit:
    default: false
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  resource_group: discuss-$CI_MERGE_REQUEST_IID
  timeout: 30m
  variables:
    # No checkout: the branch is read as data.
    GIT_STRATEGY: empty
  cache:
    key: git-discuss-__REF__
    paths: [.git-discuss]
    when: always
  script:
    - >-
      test -x .git-discuss/bin/git-discuss ||
      cargo install --locked --no-default-features --root .git-discuss
      --git https://__HOST__/__OWNER__/git-discuss --rev __REF__ git-discuss
    - .git-discuss/bin/git-discuss ci --check
