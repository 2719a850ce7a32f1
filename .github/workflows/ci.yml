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

  # Debian's unstable release has the current version of each server.
  current-servers:
    name: Current ${{ matrix.name }}
    runs-on: ubuntu-latest
    container:
      image: debian:sid
      options: --init
    services:
      mysql:
        image: ${{ matrix.mysql }}
        env:
          MYSQL_ROOT_PASSWORD: throwaway
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: servers and clusters
            arguments: -Plong-faults -Dfaults.rounds=1
          - name: MySQL and Valkey
            mysql: mysql:9
            mysql-url: jdbc:mariadb://mysql:3306/?user=root&password=throwaway&allowPublicKeyRetrieval=true
    env:
      LANG: C.UTF-8
      EDA_TEST_MARIADB_URL: ${{ matrix.mysql-url }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
      - if: matrix.mysql
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends valkey-server
          ln -s /usr/bin/valkey-server /usr/local/bin/redis-server
      - run: .ci/run ${{ matrix.arguments }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-reports-current-${{ strategy.job-index }}
          path: "**/target/surefire-reports"
