# Add to .gitlab-ci.yml, and set the CI/CD variables ASSAY_URL, ASSAY_WORKSPACE, ASSAY_PROJECT and
# ASSAY_PACKAGE (where npm installs Assay from). Set ASSAY_TOKEN to a reporter token, masked and
# scoped to the environment `assay`, so that the job which runs the repository's code never has it.
# Untick "Protect variable" on all five: a protected variable is empty on a merge request's branch.
#
# These jobs have no `rules`, so they join the pipelines that the project already has: branch
# pipelines, or whatever `workflow:rules` allows. A rule for merge requests would start a second
# pipeline with these jobs alone, and GitLab would check only that one before a merge.
.assay:
  image: node:24
  stage: test
  except:
    variables:
      - $CI_COMMIT_TAG
      - $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - ': "${ASSAY_PACKAGE:?is empty. Set it, and untick Protect variable.}"'
    - npm install --global "$ASSAY_PACKAGE"

# These jobs check nothing out, and an Assay that is down shows as a warning, not a red pipeline.
.assay-trusted:
  extends: .assay
  allow_failure: true
  variables:
    GIT_STRATEGY: empty
  environment:
    name: assay
    action: prepare

assay-checks:
  extends: .assay-trusted
  script:
    - ': "${ASSAY_TOKEN:?is empty. Set it, and untick Protect variable.}"'
    - assay report checks > assay-checks.txt
  artifacts:
    paths: [assay-checks.txt]

# Replace --setup and --test with your project's own commands, and the image with one that has Node too.
assay-test:
  extends: .assay
  needs: [assay-checks]
  variables:
    GIT_DEPTH: 0
  script:
    - touch assay-checks.txt
    - git fetch origin "$CI_DEFAULT_BRANCH"
    - >-
      assay report run --checks assay-checks.txt
      --base "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$(git rev-parse FETCH_HEAD)}"
      --head "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
      --setup 'npm ci'
      --test 'npx vitest run --reporter=junit --outputFile="$ASSAY_JUNIT"'
  artifacts:
    when: always
    paths: [assay-report/]

assay-upload:
  extends: .assay-trusted
  needs: [assay-test]
  when: always
  script:
    - ': "${ASSAY_TOKEN:?is empty. Set it, and untick Protect variable.}"'
    - assay report upload assay-report
