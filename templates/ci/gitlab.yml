# A panel reviews the proposals in each merge request. The job fails until they are decided.
# Comments and approvals start no pipeline: run the job again, and it reads them.
# It needs GIT_DISCUSS_TOKEN and a model vendor's key, as variables that are masked and not protected.

# Puts your jobs that have no `rules` in the merge request's pipeline too. Without this the pipeline
# would hold this job alone, and your tests would not hold the merge. Your own `workflow` replaces it.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never
    - when: always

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
