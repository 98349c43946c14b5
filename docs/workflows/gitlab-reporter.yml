# Add to .gitlab-ci.yml, and set the CI/CD variables ASSAY_URL, ASSAY_WORKSPACE, ASSAY_PROJECT and
# ASSAY_PACKAGE (where npm installs Assay from). Set ASSAY_TOKEN to a reporter token, masked and
# scoped to the environment `assay`, so that the job which runs the repository's code never has it.
.assay:
  image: node:24
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    - npm install --global "$ASSAY_PACKAGE"

# These jobs check nothing out, and an Assay that is down does not turn the pipeline red.
.assay-trusted:
  extends: .assay
  variables:
    GIT_STRATEGY: empty
  environment:
    name: assay
    action: prepare

assay-checks:
  extends: .assay-trusted
  script:
    - assay report checks > assay-checks.txt || true
  artifacts:
    paths: [assay-checks.txt]

# Replace --setup and --test with your project's own commands, and the image with one that has Node too.
assay-test:
  extends: .assay
  needs: [assay-checks]
  variables:
    GIT_DEPTH: 0
  script:
    - >-
      assay report run --checks assay-checks.txt
      --head "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
      --setup 'npm ci'
      --test 'npx vitest run --reporter=junit --outputFile="$ASSAY_JUNIT"'
  artifacts:
    when: always
    paths: [assay-report/]

assay-upload:
  extends: .assay-trusted
  needs: [assay-test]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: always
  script:
    - assay report upload assay-report || true
