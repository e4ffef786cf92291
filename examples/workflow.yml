name: derivcheck
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: cargo install --locked --git "$DERIVCHECK_GIT"
        env:
          DERIVCHECK_GIT: ${{ vars.DERIVCHECK_GIT }}
      - run: derivcheck check . --format github
