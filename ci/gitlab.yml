# A job that scans the repository. Include this file, and set SANDSIEVE_REPOSITORY.
sandsieve:
  image: debian:12
  variables:
    SANDSIEVE_REF: main
    SANDSIEVE_PATH: .
    SANDSIEVE_POLICY: trusted-repo
    SANDSIEVE_BASELINE: ''
    SANDSIEVE_OPTIONS: ''
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.sandsieve/cache
  cache:
    key: sandsieve
    paths: [.sandsieve/cache/sandsieve]
    when: always
  script:
    - apt-get -qq update && apt-get -qy install git ca-certificates
    - git init --quiet /opt/sandsieve
    - git -C /opt/sandsieve pull --quiet --depth 1 "${SANDSIEVE_REPOSITORY:?}" "$SANDSIEVE_REF"
    - /opt/sandsieve/dev build
    - cmake --install /opt/sandsieve/build
    # The cache and the reports have to lie in the project, and must not be scanned with it.
    - mkdir -p .sandsieve && echo '*' >.sandsieve/.gitignore
    - mapfile -t options < <(printf '%s\n' "$SANDSIEVE_OPTIONS" | sed '/^[[:space:]]*$/d')
    - >-
      /opt/sandsieve/ci/gate.sh .sandsieve/reports "$SANDSIEVE_POLICY" "$SANDSIEVE_BASELINE"
      "$SANDSIEVE_PATH" "${options[@]}"
  after_script:
    - sandsieve image prune
  artifacts:
    when: always
    paths: [.sandsieve/reports]
    reports:
      junit: .sandsieve/reports/junit.xml
