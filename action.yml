name: Upload agent runs
description: Redacts a job's agent traces and uploads them for the agentscope-site ingest workflow. Needs no permissions.

inputs:
  path:
    description: The trace file, or a folder of traces.
    required: true
  redact-env:
    description: Names of variables, set in this step's `env`, whose values must be redacted. Separate them with spaces.
    default: ""
  public-traces:
    description: Set to true to accept that anyone can download the runs of a public repository.
    default: "false"
  config:
    description: The MkDocs configuration to take redaction settings from, if it is not ./mkdocs.yml.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.13"
        # The job keeps its own Python. So each step says where this one's library is, as a container needs.
        update-environment: false
    - name: Install agentscope-site
      shell: bash
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        export PIP_BUILD_CONSTRAINT="$GITHUB_ACTION_PATH/agentscope_site/publishing/constraints.txt"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/agentscope-site"
        "$RUNNER_TEMP/agentscope-site/bin/pip" install --quiet -c "$PIP_BUILD_CONSTRAINT" "$GITHUB_ACTION_PATH"
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
    - id: pack
      name: Redact and pack
      shell: bash
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$RUNNER_TEMP/agentscope-site/bin/agentscope-site" ci pack \
          --redact-env "$AGENTSCOPE_NAMES" ${AGENTSCOPE_CONFIG:+--config "$AGENTSCOPE_CONFIG"} \
          -- "${AGENTSCOPE_PATH:?the input path is empty}"
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        AGENTSCOPE_PATH: ${{ inputs.path }}
        AGENTSCOPE_NAMES: ${{ inputs.redact-env }}
        AGENTSCOPE_CONFIG: ${{ inputs.config }}
        AGENTSCOPE_PUBLIC_TRACES: ${{ inputs.public-traces }}
    - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.pack.outputs.name }}
        path: ${{ steps.pack.outputs.folder }}
        if-no-files-found: error
