name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.x"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install what drawing needs
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libgl1 libegl1 libgl1-mesa-dri libfontconfig1 libxrender1 \
            xvfb xauth xdotool x11-xkb-utils fonts-dejavu-core fonts-dejavu-extra \
            fonts-droid-fallback fonts-lohit-deva fonts-noto-color-emoji
      - run: python start.py test -q
      - name: Test fields without their machine code
        run: python start.py test -q tests/ecs tests/components tests/state
        env:
          ECS_DINO_PLAIN_FIELDS: "1"
