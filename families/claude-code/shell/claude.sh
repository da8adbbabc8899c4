# shellcheck shell=sh disable=SC1083
# Starts Claude Code against the scripted model, with lines of JSON on its standard streams.
# Under emulation, Bun's optimising compiler costs more time than it saves.
env ANTHROPIC_BASE_URL="${MODEL_URL:-http://127.0.0.1:7003}" \
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 BASH_MAX_OUTPUT_LENGTH=150000 BUN_JSC_useDFGJIT=0 \
    {agent_environment} {agent_trust} claude --print --verbose --input-format stream-json \
    --output-format stream-json --permission-prompt-tool stdio \
    ${IS_SANDBOX:+--settings '{"skipWebFetchPreflight": true}'} {agent_flags} {run_args}
