#!/usr/bin/env bash
# Sets up, builds, runs and tests tabcouncil. `./x help` lists the commands.
# A command is a function named cmd_<name>, and the `##` line above it is its help.
set -euo pipefail

CALLER_DIR=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")"
ROOT=$PWD
TARGET_DIR=${CARGO_TARGET_DIR:-$ROOT/target}
WASM_TARGET=wasm32-wasip2
# The host and the guests never share a cargo command: their features would merge, and wasmtime would be built twice.
HOST=(-p tabcouncil)
GUESTS=(--workspace --exclude tabcouncil --exclude tabcouncil-fuzz)

say() { printf 'x: %s\n' "$*" >&2; }
die() { say "$*"; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }

# Installs system packages, and asks first if that needs sudo.
apt_install() {
  have apt-get || die "$* is missing; install it and run this again"
  local sudo=() answer
  if [ "$(id -u)" != 0 ]; then
    [ -t 0 ] || die "$* is missing; run: sudo apt-get install $*"
    read -r -p "x: $* is missing. Install it with sudo apt-get? [y/N] " answer
    [[ $answer == [yY]* ]] || die "install $* and run this again"
    sudo=(sudo)
  fi
  say "installing $* with apt-get"
  "${sudo[@]}" apt-get update -qq >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

need_rust() {
  [ ! -d "$HOME/.cargo/bin" ] || have cargo || PATH=$HOME/.cargo/bin:$PATH
  have cargo || die "Rust is missing; install it from https://rustup.rs and run this again"
  have cc || apt_install build-essential
  if [ ! -d "$(rustc --print sysroot)/lib/rustlib/$WASM_TARGET" ]; then
    have rustup || die "Rust's $WASM_TARGET target is missing; install it the way you installed Rust"
    say "installing Rust's $WASM_TARGET target, for the plugins"
    rustup target add "$WASM_TARGET" >&2
  fi
}

need_linters() {
  cargo fmt --version >/dev/null 2>&1 && cargo clippy --version >/dev/null 2>&1 && return
  say "installing rustfmt and clippy"
  rustup component add rustfmt clippy >&2
}

need_chromium() {
  local name
  [ -z "${CHROMIUM_PATH:-}" ] || return 0
  for name in chromium chromium-browser google-chrome google-chrome-stable; do
    ! have "$name" || return 0
  done
  [ -d "/Applications/Google Chrome.app" ] || [ -d /Applications/Chromium.app ] || apt_install chromium
}

# What the tests of a windowed Chromium need. They run only on Linux.
need_desktop() {
  [ "$(uname)" != Linux ] || { have Xvfb && have xdotool && have openbox; } || apt_install xvfb xdotool openbox
}

need_node() {
  have node && have npm || apt_install nodejs npm
  node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 1000 + +b < 20019 ? 1 : 0)' ||
    die "the stand-in sites need Node.js 20.19 or later, and this is $(node --version); see https://nodejs.org"
  cmp -s tests/package-lock.json tests/node_modules/.installed-lock && return
  say "installing the npm packages of the stand-in sites and linters"
  npm ci --prefix tests --ignore-scripts --loglevel=error >&2
  cp tests/package-lock.json tests/node_modules/.installed-lock
}

# Builds the host, `debug` or `release`, and names it in TABCOUNCIL_BIN. A binary that is already named there is used as it is.
need_binary() {
  if [ -n "${TABCOUNCIL_BIN:-}" ]; then return; fi
  need_rust
  if [ "$1" = release ]; then cargo build "${HOST[@]}" --locked --release; else cargo build "${HOST[@]}" --locked; fi
  export TABCOUNCIL_BIN=$TARGET_DIR/$1/tabcouncil
}

need_stand_ins() {
  need_chromium
  need_node
  need_binary "${1:-debug}"
}

run_e2e() {
  node --test --test-reporter=spec --test-concurrency=2 "$@"
}

## setup: install whatever is missing
cmd_setup() {
  need_rust
  need_linters
  need_chromium
  need_desktop
  need_node
}

## build: build target/debug/tabcouncil
cmd_build() {
  need_binary debug
}

## run PLAN [FLAGS]: run a plan on the real sites, in your own Chrome
cmd_run() {
  [ $# -gt 0 ] || die "name a plan, as in: ./x run examples/four-roles.json"
  need_chromium
  need_binary debug
  cd "$CALLER_DIR"
  exec "$TABCOUNCIL_BIN" run "$@"
}

## demo [FLAGS]: run the four-role plan on stand-in sites, with no account
cmd_demo() {
  need_stand_ins
  exec node tests/demo.js "$@"
}

## test [FILES]: run every test, or only these end-to-end files
cmd_test() {
  need_stand_ins
  need_desktop
  if [ $# -gt 0 ]; then run_e2e "$@"; return; fi
  need_rust
  cargo test "${HOST[@]}" --locked
  cargo test "${GUESTS[@]}" --locked
  run_e2e tests/e2e/*.test.js
}

## score-judge PROVIDER [FLAGS]: score a real site as judge, on the labelled plans, panels and councils; see --help
cmd_score_judge() {
  need_stand_ins
  cd "$CALLER_DIR"
  exec node "$ROOT/tests/judge/score.js" "$@"
}

## crash [KILLS]: kill the host at seeded moments of a plan, 100 times
cmd_crash() {
  need_stand_ins
  KILLS=${1:-100} run_e2e tests/e2e/crash.test.js
}

## lint: rustfmt, clippy, ESLint and tsc
cmd_lint() {
  need_rust
  need_linters
  need_node
  find . \( -name target -o -name node_modules -o -name .cache \) -prune -o -name '*.rs' -exec rustfmt --check --edition 2024 {} +
  npm run --prefix tests --silent lint
  cargo clippy "${HOST[@]}" -p tabcouncil-fuzz --no-default-features --locked --all-targets -- -D warnings
  cargo clippy "${GUESTS[@]}" --locked --all-targets -- -D warnings
  cargo clippy -p tabcouncil-sdk --locked --target "$WASM_TARGET" -- -D warnings
}

## faults [PATTERN]: run every fault on every layout, or those whose names match
cmd_faults() {
  need_stand_ins
  FAULTS=all FAULTS_MATCHING=${1:-} run_e2e tests/e2e/faults.test.js
}

## heal [FLAGS]: ask every site under many seeded redesigns; see --help
cmd_heal() {
  need_stand_ins
  exec node tests/heal/matrix.js "$@"
}

## learn-apps: learn the llama.cpp web UI and Gradio from their addresses, and ask them
cmd_learn_apps() {
  need_stand_ins
  run_e2e tests/heal/apps.js
}

## bench [NAMES] [FLAGS]: measure a release build on the stand-ins; see --help
cmd_bench() {
  need_stand_ins release
  exec node tests/bench/index.js "$@"
}

## soak [FLAGS]: 1,000 mixed runs on a release build, with faults and kills
cmd_soak() {
  need_stand_ins release
  exec node tests/soak/index.js "$@"
}

## llama [FLAGS]: run a two-step plan on the llama.cpp web UI, with a real model
cmd_llama() {
  need_stand_ins
  need_desktop
  need_rust
  cargo build -p llama-provider --locked --target "$WASM_TARGET" --profile plugin
  exec node tests/apps/llama-plan.js "$TARGET_DIR/$WASM_TARGET/plugin/llama_provider.wasm" "$@"
}

## app llama|gradio [PORT]: install a real chat app and serve it on loopback
cmd_app() {
  need_node
  exec node tests/apps/serve.js "$@"
}

## swaps [COUNT]: swap a plugin 200 times during running plans, and show the host's memory
cmd_swaps() {
  need_rust
  need_stand_ins release
  exec node tests/plugins/swaps.js "$@"
}

## conformance [PATTERN]: run `plugin test` on every stand-in, under seeded breakages, and on llama.cpp
cmd_conformance() {
  need_stand_ins
  need_rust
  cargo build -p llama-provider --locked --target "$WASM_TARGET" --profile plugin
  LLAMA_PLUGIN=$TARGET_DIR/$WASM_TARGET/plugin/llama_provider.wasm run_e2e --test-name-pattern="${1:-.}" tests/plugins/conformance.test.js
}

## js-plugin: build the JavaScript provider with jco, and run it on a stand-in
cmd_js_plugin() {
  need_stand_ins
  say "installing jco from npm"
  (cd examples/plugins/javascript && npm install --loglevel=error && npm run build) >&2
  run_e2e tests/plugins/javascript.test.js
}

## agents [FILES]: run the real Codex, Claude Code and OpenCode against a mock model, with no network
cmd_agents() {
  [ "$(uname)" = Linux ] || die "this needs Linux, for a network namespace"
  need_stand_ins
  have ip || apt_install iproute2
  # Claude Code's sandbox needs these two.
  have bwrap && have socat || apt_install bubblewrap socat
  # Without it, OpenCode tries to download it.
  have rg || apt_install ripgrep
  say "installing the newest agents from npm in .cache/agents"
  npm install --prefix .cache/agents --loglevel=error @openai/codex@latest @anthropic-ai/claude-code@latest opencode-ai@latest >&2
  [ $# -gt 0 ] || set -- tests/agents/*.test.js
  # Codex's sandbox leaves /tmp writable, so the throw-away homes go elsewhere.
  TMPDIR=/var/tmp unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' - \
    node --test --test-reporter=spec --test-concurrency=1 "$@"
}

## docs: write docs/commands.md from the commands' help
cmd_docs() {
  need_rust
  UPDATE_DOCS=1 cargo test "${HOST[@]}" --locked --lib cli::reference
}

## dist: build a release archive in dist/, and print its path
cmd_dist() {
  need_binary release
  local name shell
  name=tabcouncil-$("$TABCOUNCIL_BIN" --version | cut -d' ' -f2)-$(rustc --print host-tuple)
  rm -rf "dist/$name"
  mkdir -p "dist/$name/completions"
  cp -R "$TABCOUNCIL_BIN" LICENSE README.md docs "dist/$name/"
  mkdir "dist/$name/examples"
  cp examples/*.json "dist/$name/examples/"
  for shell in bash:tabcouncil.bash zsh:_tabcouncil fish:tabcouncil.fish powershell:tabcouncil.ps1; do
    "$TABCOUNCIL_BIN" completions "${shell%:*}" >"dist/$name/completions/${shell#*:}"
  done
  tar -czf "dist/$name.tar.gz" -C dist "$name"
  rm -r "dist/$name"
  echo "$ROOT/dist/$name.tar.gz"
}

## check-install [TARGET_DIR]: install from the archive and from git, and run the four-role plan with each
cmd_check_install() {
  [ $# -eq 0 ] || CARGO_TARGET_DIR=$(cd "$CALLER_DIR" && cd "$1" && pwd)
  export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$ROOT/target}
  need_rust
  need_stand_ins release
  INSTALLED=$(mktemp -d)
  trap 'rm -rf "$INSTALLED"' EXIT
  local archive binary
  archive=$(cmd_dist)
  tar -xzf "$archive" -C "$INSTALLED" --strip-components=1
  say "installing the last commit with cargo"
  # In one target folder, cargo takes a build of the working tree for one of the commit, and the other way round.
  cargo clean "${HOST[@]}" --release
  cargo install --git "file://$ROOT" --rev "$(git rev-parse HEAD)" --locked --root "$INSTALLED" tabcouncil
  cargo clean "${HOST[@]}" --release
  for binary in "$INSTALLED/tabcouncil" "$INSTALLED/bin/tabcouncil"; do
    TABCOUNCIL_BIN=$binary TABCOUNCIL_CACHE=$binary.cache run_e2e tests/install/installed.test.js
  done
}

## cross: test the Windows build under Wine, and type-check for macOS
cmd_cross() {
  need_rust
  need_chromium
  need_node
  have x86_64-w64-mingw32-gcc || apt_install gcc-mingw-w64-x86-64-win32
  have wine || apt_install wine wine64
  local windows=x86_64-pc-windows-gnu macos=aarch64-apple-darwin
  rustup target add "$windows" "$macos" >&2
  cargo build -p tabcouncil --locked --profile cross --target "$windows"
  tests/cross/with-wine "$TARGET_DIR/$windows/cross/tabcouncil.exe" \
    node --test --test-reporter=spec --test-concurrency=1 tests/e2e/systems.test.js tests/cross/wine.test.js
  # A type check links nothing, so it does without the dependencies' C, for which there is no compiler here.
  CC_aarch64_apple_darwin=true AR_aarch64_apple_darwin=true CRATE_CC_NO_DEFAULTS=1 \
    cargo check -p tabcouncil --locked --profile cross --target "$macos"
}

## fuzz [SECONDS] [TARGETS]: fuzz each parser, for 30 s unless told
cmd_fuzz() {
  need_rust
  have c++ || apt_install g++
  cargo fuzz --version >/dev/null 2>&1 || { say "installing cargo-fuzz"; cargo install cargo-fuzz --locked; }
  local target targets=${*:2}
  for target in ${targets:-$(cargo fuzz list --fuzz-dir tests/fuzz)}; do
    mkdir -p "tests/fuzz/corpus/$target"
    # The parsers have no unsafe code, and without a sanitizer stable Rust will do.
    CARGO_PROFILE_DEV_OPT_LEVEL=1 nice cargo fuzz run --fuzz-dir tests/fuzz --dev --sanitizer none \
      "$target" "tests/fuzz/corpus/$target" "tests/fuzz/seeds/$target" -- \
      -max_total_time="${1:-30}" -timeout=10 -rss_limit_mb=1024 -verbosity=0 -print_funcs=0 -print_final_stats=1
  done
}

## help: list the commands
cmd_help() {
  echo "usage: ./x COMMAND"
  awk -F': ' '/^## / { printf "  %-28s %s\n", substr($1, 4), substr($0, length($1) + 3) }' "$ROOT/x"
}

name=${1:-help}
declare -F "cmd_${name//-/_}" >/dev/null || { cmd_help >&2; die "there is no command named $name"; }
"cmd_${name//-/_}" "${@:2}"
