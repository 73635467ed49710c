# Copy to .github/workflows/, and put your copy of chipgate's repository and a tag in `uses`.
name: chipgate
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/chipgate@TAG
        with:
          paths: .
          args: --no-plugins
