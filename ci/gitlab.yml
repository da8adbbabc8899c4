# A job that scans the repository. Include this file, and set SANDSIEVE_REPOSITORY.
sandsieve:
  image: debian:12
  variables:
    SANDSIEVE_REF: main
    SANDSIEVE_PATH: .
    SANDSIEVE_POLICY: trusted-repo
    SANDSIEVE_BASELINE: ''
    SANDSIEVE_OPTIONS: ''
    SANDSIEVE_ONLINE: 'false'
    SANDSIEVE_CACHE_SIZE: 4G
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.sandsieve/cache
    TRUSTED_BRANCH: $CI_DEFAULT_BRANCH
    CACHE_POLICY: pull
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables: {TRUSTED_BRANCH: '', CACHE_POLICY: pull-push}
    # The merge request's own pipeline scans that commit.
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: on_success
  # Every branch gets the default branch's cache, and checks it against that branch's artifact.
  cache:
    key: $CI_JOB_NAME_SLUG
    paths: [.sandsieve/cache/sandsieve]
    policy: $CACHE_POLICY
    unprotect: true
    when: always
  script:
    - apt-get -qq update && apt-get -qy install ca-certificates curl git jq unzip
    - git init --quiet /opt/sandsieve
    - git -C /opt/sandsieve pull --quiet --depth 1 "${SANDSIEVE_REPOSITORY:?}" "$SANDSIEVE_REF"
    - /opt/sandsieve/dev build
    - cmake --install /opt/sandsieve/build
    # The cache and the reports have to lie in the project, and must not be scanned with it.
    - rm -rf .sandsieve/reports && mkdir -p .sandsieve && echo '*' >.sandsieve/.gitignore
    - |
      earlier=$(mktemp -d) header="JOB-TOKEN: $CI_JOB_TOKEN"
      [ -z "${SANDSIEVE_TOKEN:-}" ] || header="Authorization: Bearer $SANDSIEVE_TOKEN"
      branch=$(jq -rn '$ENV.CI_DEFAULT_BRANCH | @uri')
      if curl -fsSL --get --header "$header" --data-urlencode "job=$CI_JOB_NAME" -o "$earlier/all.zip" \
        "$CI_API_V4_URL/projects/$CI_PROJECT_ID/jobs/artifacts/$branch/download"; then
        unzip -q "$earlier/all.zip" -d "$earlier"
      else
        echo "No scan of $CI_DEFAULT_BRANCH can be fetched, so this job starts cold."
      fi
    - /opt/sandsieve/ci/job.bash .sandsieve/reports "$earlier/.sandsieve/reports"
  artifacts:
    when: always
    paths: [.sandsieve/reports]
    reports:
      junit: .sandsieve/reports/junit.xml
