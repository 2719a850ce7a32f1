name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    name: Java ${{ matrix.java }}
    runs-on: ubuntu-latest
    # The runner's own image comes with MySQL, whose packages conflict with MariaDB's.
    container:
      image: debian:12
      options: --init
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        java: [17, 25]
    env:
      LANG: C.UTF-8
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-reports-java-${{ matrix.java }}
          path: "**/target/surefire-reports"
