# Add to .gitlab-ci.yml, and set CHIPGATE_REPOSITORY to the URL of your copy of chipgate's repository.
chipgate:
  image: python:3.12
  script:
    - pip install "git+$CHIPGATE_REPOSITORY"
    - chipgate check --no-plugins --format junit > chipgate.xml || true
    - chipgate check --no-plugins
  artifacts:
    when: always
    reports:
      junit: chipgate.xml
