name: Forewarn
description: Reports what a pull request's migrations will break, as annotations and SARIF

inputs:
  paths:
    description: Folders to search or files to judge, one a line. The default is the whole workspace.
    default: ""
  since:
    description: Judge what changed since this revision. The default is a pull request's base branch.
    default: ""
  all:
    description: With true, judge every migration, old ones too
    default: "false"
  fail-on:
    description: The lowest severity that fails the step, error or warning; or never
    default: error
  upload-sarif:
    description: With true, send the findings to code scanning, which needs the permission security-events
    default: "false"
  program:
    description: The forewarn to run. The default is the one on PATH, or else a build of this action's own source.
    default: ""

outputs:
  sarif-file:
    description: The path of the SARIF report
    value: ${{ steps.check.outputs.sarif-file }}

runs:
  using: composite
  steps:
    # Inputs reach the script only as variables, so none is ever read as code.
    - id: check
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action/run"
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_ALL: ${{ inputs.all }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_PROGRAM: ${{ inputs.program }}
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.check.outputs.sarif-file != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif-file }}
        category: forewarn
