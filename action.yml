name: sandsieve
description: Tests the sandboxes that a repository sets up, and fails on what they leave open.
inputs:
  path:
    description: The folder or file to scan.
    default: .
  baseline:
    description: A stored scan on the default branch. With it, the job fails only on what is worse than there.
    default: ''
  policy:
    description: A shipped policy, or a file.
    default: trusted-repo
  options:
    description: More options for `sandsieve scan`, one a line, such as --work=npm test.
    default: ''
  online:
    description: Whether the scan may pull and build images, and download while it sets up.
    default: 'false'
  cache-size:
    description: The most that the cache keeps. All caches of a repository share 10 GB.
    default: 4G
  name:
    description: Tells this scan's cache, alerts and artifact from those of another.
    default: sandsieve
  code-scanning:
    description: Whether to upload the findings to code scanning.
    default: 'true'
runs:
  using: composite
  steps:
    - name: Build sandsieve
      shell: bash
      run: |
        # Images are built in a user namespace, which Ubuntu restricts.
        sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
        "$GITHUB_ACTION_PATH/dev" build
        sudo cmake --install "$GITHUB_ACTION_PATH/build"
    # A machine of your own outlasts the job, so its devices are left as they are.
    - name: Open /dev/kvm
      if: ${{ runner.environment == 'github-hosted' }}
      shell: bash
      run: |
        [ -e /dev/kvm ] || exit 0
        echo 'KERNEL=="kvm", MODE="0666"' | sudo tee /etc/udev/rules.d/99-sandsieve.rules
        sudo udevadm control --reload
        sudo udevadm trigger --settle --name-match=kvm
    - name: Fetch the default branch's last scan
      id: before
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        BRANCH: ${{ github.event.repository.default_branch || github.ref_name }}
        NAME: ${{ inputs.name }}
      run: |
        earlier=$RUNNER_TEMP/$NAME-earlier
        "$GITHUB_ACTION_PATH/ci/github-earlier.sh" "$BRANCH" "$NAME" "$earlier"
        [ ! -f "$earlier/cache.sha256" ] || echo "cache=$(cat "$earlier/cache.sha256")" >>"$GITHUB_OUTPUT"
        case $GITHUB_EVENT_NAME:$GITHUB_REF in
        push:"refs/heads/$BRANCH" | schedule:* | workflow_dispatch:"refs/heads/$BRANCH") ;;
        *) echo "trusted=$BRANCH" >>"$GITHUB_OUTPUT" ;;
        esac
    - if: ${{ steps.before.outputs.cache }}
      uses: actions/cache/restore@v4
      with:
        path: ~/.cache/sandsieve
        key: ${{ inputs.name }}-images-${{ steps.before.outputs.cache }}
    - name: Scan
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        TRUSTED_BRANCH: ${{ steps.before.outputs.trusted }}
        SANDSIEVE_PATH: ${{ inputs.path }}
        SANDSIEVE_BASELINE: ${{ inputs.baseline }}
        SANDSIEVE_POLICY: ${{ inputs.policy }}
        SANDSIEVE_OPTIONS: ${{ inputs.options }}
        SANDSIEVE_ONLINE: ${{ inputs.online }}
        SANDSIEVE_CACHE_SIZE: ${{ inputs.cache-size }}
      run: |
        "$GITHUB_ACTION_PATH/ci/job.bash" "$RUNNER_TEMP/$NAME" "$RUNNER_TEMP/$NAME-earlier"
    - name: Sum up
      id: after
      if: ${{ !cancelled() }}
      shell: bash
      env:
        NAME: ${{ inputs.name }}
      run: |
        folder=$RUNNER_TEMP/$NAME
        if [ -f "$folder/report.md" ]; then
          head -c 1000000 "$folder/report.md" >>"$GITHUB_STEP_SUMMARY"
          echo reported=true >>"$GITHUB_OUTPUT"
        fi
        [ ! -f "$folder/cache.sha256" ] || echo "cache=$(cat "$folder/cache.sha256")" >>"$GITHUB_OUTPUT"
    # Only the default branch saves, so that pull requests do not push its cache out.
    - if: >-
        ${{ !cancelled() && steps.after.outputs.cache && !steps.before.outputs.trusted &&
        steps.after.outputs.cache != steps.before.outputs.cache }}
      uses: actions/cache/save@v4
      with:
        path: ~/.cache/sandsieve
        key: ${{ inputs.name }}-images-${{ steps.after.outputs.cache }}
    - if: ${{ !cancelled() && steps.after.outputs.reported }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ runner.temp }}/${{ inputs.name }}
    - if: ${{ !cancelled() && steps.after.outputs.reported && inputs.code-scanning == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ runner.temp }}/${{ inputs.name }}/alerts.sarif
        category: ${{ inputs.name }}
