rules:
  unpinned-uses:
    config:
      # GitHub's own actions and ours go by release tag. Any other must be pinned to a commit.
      policies:
        actions/*: ref-pin
        pullproof/pullproof: ref-pin
        "*": hash-pin
  secrets-outside-env:
    # A private repository needs a paid plan for an environment. docs/setup.md says how to add one.
    ignore: [pullproof-review.yml, pullproof-work.yml]
