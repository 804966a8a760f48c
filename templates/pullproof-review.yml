name: Pullproof review
on:
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review]
permissions:
  contents: read # with write, the threads of fixed findings are resolved
  issues: read
  pull-requests: write
  security-events: write
# A review of an older commit must not finish last and overwrite the summary.
concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  review:
    runs-on: ubuntu-24.04
    steps:
      - uses: pullproof/pullproof@v0
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
