name: sandsieve
description: Tests the sandboxes that a repository sets up, and fails on what they leave open.
inputs:
  path:
    description: The folder or file to scan.
    default: .
  baseline:
    description: A stored scan. With it, the job fails only on what is worse than there.
    default: ''
  policy:
    description: A shipped policy, or a file.
    default: trusted-repo
  options:
    description: More options for `sandsieve scan`, one a line, such as --work=npm test.
    default: ''
  name:
    description: Tells this scan's cache, alerts and artifact from those of another.
    default: sandsieve
  code-scanning:
    description: Whether to upload the findings to code scanning.
    default: 'true'
runs:
  using: composite
  steps:
    - uses: actions/cache/restore@v4
      with:
        path: ~/.cache/sandsieve
        key: ${{ inputs.name }}-images-
        restore-keys: ${{ inputs.name }}-images-
    - name: Build sandsieve
      shell: bash
      run: |
        # Images are built in a user namespace, which Ubuntu restricts.
        sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
        "$GITHUB_ACTION_PATH/dev" build
        sudo cmake --install "$GITHUB_ACTION_PATH/build"
    - name: Scan
      shell: bash
      env:
        FOLDER: ${{ runner.temp }}/${{ inputs.name }}
        SCANNED: ${{ inputs.path }}
        BASELINE: ${{ inputs.baseline }}
        POLICY: ${{ inputs.policy }}
        OPTIONS: ${{ inputs.options }}
      run: |
        mapfile -t options < <(printf '%s\n' "$OPTIONS" | sed '/^[[:space:]]*$/d')
        "$GITHUB_ACTION_PATH/ci/gate.sh" "$FOLDER" "$POLICY" "$BASELINE" "$SCANNED" "${options[@]}"
    - name: Sum up
      id: after
      if: ${{ !cancelled() }}
      shell: bash
      env:
        FOLDER: ${{ runner.temp }}/${{ inputs.name }}
      run: |
        if [ -f "$FOLDER/report.md" ]; then
          head -c 1000000 "$FOLDER/report.md" >>"$GITHUB_STEP_SUMMARY"
          echo reported=true >>"$GITHUB_OUTPUT"
        fi
        sandsieve image prune
        echo "images=$(cd ~/.cache/sandsieve/store && echo ./* | sha256sum | cut -c 1-20)" >>"$GITHUB_OUTPUT"
    - if: ${{ !cancelled() && steps.after.outputs.images }}
      uses: actions/cache/save@v4
      with:
        path: ~/.cache/sandsieve
        key: ${{ inputs.name }}-images-${{ steps.after.outputs.images }}
    - if: ${{ !cancelled() && steps.after.outputs.reported }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ runner.temp }}/${{ inputs.name }}
    - if: ${{ !cancelled() && steps.after.outputs.reported && inputs.code-scanning == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ runner.temp }}/${{ inputs.name }}/results.sarif
        category: ${{ inputs.name }}
