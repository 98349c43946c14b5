# Reviews each merge request, checks what its tests prove, and posts one comment.
#
# Set the CI/CD variable ASSAY_FORGE_TOKEN to an access token with the scope `api`: masked, not
# protected, and for the environment `assay` alone. Do the same with any ASSAY_MODEL_* variable.
#
# The jobs have no `rules`, so they join the pipelines that the project already has.
.assay:
  image: node:24-trixie
  stage: test
  interruptible: true
  except:
    variables:
      - $CI_COMMIT_TAG
      - $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: 0
  before_script:
    - |
      : "${ASSAY_PACKAGE:?is empty. Set it to the git URL or tarball that Assay is installed from.}"
      mkdir -p "/tmp/assay"
      (cd "/tmp/assay" && npm install --prefix . --omit=optional --no-audit --no-fund "$ASSAY_PACKAGE")

# The only job that runs the repository's code. Give it no secret.
assay-tests:
  extends: .assay
  script:
    - |
      npm ci
      /tmp/assay/node_modules/.bin/assay ci --write-proof assay-proof.json
  artifacts:
    paths: [assay-proof.json]
    expire_in: 1 week

# Reads the change and posts. It runs none of the repository's code.
assay-review:
  extends: .assay
  needs: [assay-tests]
  when: always
  cache: []
  resource_group: assay-$CI_COMMIT_REF_SLUG
  environment:
    name: assay
    action: prepare
  script:
    - |
      /tmp/assay/node_modules/.bin/assay ci --proof assay-proof.json --fail-on major
