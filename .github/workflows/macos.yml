name: macOS
on: [push, workflow_dispatch]
jobs:
  smoke:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24 }
      - run: npx -y deno@2.9.6 task test:unit
      - run: npx -y deno@2.9.6 task package --out "$RUNNER_TEMP"
      - run: npm install -g --prefix "$RUNNER_TEMP/Application Support" "$RUNNER_TEMP"/baton-*.tar.gz
      - run: sh test/smoke.sh "$RUNNER_TEMP/Application Support/bin"
