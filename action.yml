name: Pullproof
description: Reviews a pull request, or runs a job of the Pullproof workflows.
branding:
  icon: git-merge
  color: green

inputs:
  mode:
    description: "`review` reviews the pull request and posts the result. `work`, `control` and `wake` are the jobs of the Pullproof workflows."
    default: review
  github-token:
    description: The workflow's own token.
    default: ${{ github.token }}
  name:
    description: In `review` mode, tells apart reviews that one job runs, as in a matrix. Each keeps its own summary.
    default: ""
  sandbox:
    description: "`false` runs the repository's code without bubblewrap, where it can read the job's token and model keys."
    default: "true"

outputs:
  sarif:
    description: In `review` mode, the path of the SARIF file.
  artifact:
    description: In `work` mode, the name to upload the record under. Empty when the job had nothing to do.
  path:
    description: In `work` mode, the folder that holds the record.

runs:
  using: node24
  main: dist/action.js
