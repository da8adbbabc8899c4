# A sandbox to work in. It has a clone of this project, a home folder that lasts, and a network
# whose only way out is the proxy in .sandbox/proxy.yaml. It needs Docker 26 or later.
#
#   sh .sandbox/copy.sh open                                  makes or updates the clone
#   docker compose -f compose.sandbox.yaml up --wait          starts the sandbox
#   docker compose -f compose.sandbox.yaml exec sandbox bash  gives you a shell in it
#   docker compose -f compose.sandbox.yaml down               stops it; the clone and home folder stay
#   sh .sandbox/copy.sh export                                fetches the work, for you to merge
include:
  - .sandbox/proxy.yaml

services:
  sandbox:
    # Any image will do, if it has your tools and a user with your id.
    image: node:22-trixie
    user: node
    command: sleep infinity
    init: true
    working_dir: /workspace
    volumes:
      - ./.sandbox/work:/workspace
      - sandbox-home:/home/node
      - sandbox-certificates:/run/sandbox:ro
    env_file: .sandbox/variables
    environment:
      # Tools want to see a key. The proxy replaces this word with the real one.
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:+kept-in-the-proxy}
      OPENAI_API_KEY: ${OPENAI_API_KEY:+kept-in-the-proxy}
      GEMINI_API_KEY: ${GEMINI_API_KEY:+kept-in-the-proxy}
      # `npm install --global` and `pip install --user` go to the home folder, and so they last.
      NPM_CONFIG_PREFIX: /home/node/.local
      PATH: /home/node/.local/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
    # Add a database here as a service with `networks: [sandbox]`, and name it in no_proxy.
    networks: [sandbox]
    depends_on:
      sandbox-proxy:
        condition: service_healthy
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    # Raise these as far as your builds need, but keep them well below what the machine has.
    mem_limit: 4g
    pids_limit: 2048
    logging:
      options:
        max-size: 1m

volumes:
  sandbox-home:

# `sandsieve scan` opens and exports the clone with these.
x-sandsieve:
  open: sh .sandbox/copy.sh open
  export: sh .sandbox/copy.sh export
