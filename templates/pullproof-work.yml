# Runs one phase, such as a plan or a review, with a read-only token.
# Pullproof accepts a record only from this file's runs, so keep its name, run-name and job names.
name: Pullproof work
run-name: "pullproof ${{ github.event.client_payload.phase }} ${{ github.event.client_payload.subject }} ${{ github.event.client_payload.key }}"

on:
  repository_dispatch:
    types: [pullproof-app, pullproof-workflow]

permissions: {}
cache-mode: none

jobs:
  model:
    if: github.event.client_payload.phase != 'check' && github.event.client_payload.phase != 'ship'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      actions: read
      checks: read
      contents: read
      issues: read
      pull-requests: read
      statuses: read
    steps:
      # Add your toolchain steps here and in `check`, for example actions/setup-node.
      - id: pullproof
        uses: pullproof/pullproof@v0
        timeout-minutes: 80 # less than the job's, so that the next step can still report the spend
        with:
          mode: work
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          PULLPROOF_API_KEY: ${{ secrets.PULLPROOF_API_KEY }}
          PULLPROOF_BASE_URL: ${{ vars.PULLPROOF_BASE_URL }}
          PULLPROOF_MODELS: ${{ vars.PULLPROOF_MODELS }}
      - if: always() && steps.pullproof.outputs.artifact
        uses: actions/upload-artifact@v7
        with:
          name: ${{ steps.pullproof.outputs.artifact }}
          path: ${{ steps.pullproof.outputs.path }}

  # This job's result is the evidence that tests passed. It has no model keys.
  check:
    if: github.event.client_payload.phase == 'check'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      actions: read
      checks: read
      contents: read
      issues: read
      pull-requests: read
      statuses: read
    steps:
      - id: pullproof
        uses: pullproof/pullproof@v0
        with:
          mode: work
      - if: always() && steps.pullproof.outputs.artifact
        uses: actions/upload-artifact@v7
        with:
          name: ${{ steps.pullproof.outputs.artifact }}
          path: ${{ steps.pullproof.outputs.path }}

  # The App hears of a finished run by webhook. The control workflow has to be told.
  wake:
    needs: [model, check]
    if: always() && github.event.action == 'pullproof-workflow'
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      actions: write
    steps:
      - uses: pullproof/pullproof@v0
        with:
          mode: wake
