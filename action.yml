name: karmap
description: Shows what a change to Karmada, or to another controller-runtime project, affects, as annotations and a step summary. It needs only a read-only token.
inputs:
  base:
    description: The revision to compare with. The default is the checked-out commit's first parent.
    default: ""
  path:
    description: The folder of the checkout.
    default: "."
  fail-on-error:
    description: Whether a finding of severity `error` fails the step.
    default: "true"
outputs:
  folder:
    description: The folder that holds impact.md, impact.json, impact.sarif and impact.html.
    value: ${{ steps.review.outputs.folder }}
  has-news:
    description: '`true` if there are findings, changes to the public surface or missing companions, and else `false`.'
    value: ${{ steps.review.outputs.has-news }}
runs:
  using: composite
  steps:
    - name: Install karmap
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
      env:
        KARMAP_REPOSITORY: ${{ github.action_repository }}
        KARMAP_REF: ${{ github.action_ref }}
    - name: Map the change
      id: review
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/review.sh"
      env:
        KARMAP_BASE: ${{ inputs.base }}
        KARMAP_PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        KARMAP_PATH: ${{ inputs.path }}
        KARMAP_FAIL_ON_ERROR: ${{ inputs.fail-on-error }}
