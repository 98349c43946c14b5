rules:
  # An environment would record a deployment for every pull request and every run.
  secrets-outside-env:
    disable: true
  artipacked:
    ignore:
      # The runner pushes with the checkout's token, and uploads no artifact.
      - github-runner.yml
