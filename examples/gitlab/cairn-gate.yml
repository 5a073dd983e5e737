# Add this job to .gitlab-ci.yml. For a comment, set the masked variable CAIRN_HOST_TOKEN to a project
# access token with the role Reporter and the scope "api".
cairn-gate:
  image: node:24
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # Put in the repository that you got Cairn from, and the full id of a commit there. A tarball's URL is quicker.
    CAIRN_SOURCE: git+https://HOST/OWNER/cairn.git#0000000000000000000000000000000000000000
  before_script:
    - npm install --global "$CAIRN_SOURCE"
  script:
    - cairn ci --setup "npm ci" --summary cairn-summary.md
  artifacts:
    when: always
    expose_as: Cairn summary
    paths: [cairn-summary.md]
