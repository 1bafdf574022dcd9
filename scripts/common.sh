# Set-up that the scripts share. All of it talks on standard error and leaves standard input alone.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
venv=$root/build/venv
stamp=$root/build/command.stamp  # as old as the last build of build/bin/stockade

say() { printf 'stockade: %s\n' "$*" >&2; }

# install_packages LIST...: installs the Debian packages, named in these files, that are missing.
install_packages() {
  local missing as_root=()
  if ! command -v dpkg-query >/dev/null; then
    say "this is not Debian, so install the equivalents of $* yourself"
    return
  fi
  mapfile -t missing < <(
    dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' |
      grep -hvxFf - "$@" || true  # it finds none when all are there
  )
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  say "installing ${as_root[*]:+with sudo: }${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2 </dev/null
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# Installs what building and testing need, and the pinned Python tools in build/venv.
install_test_tools() {
  local pins=$root/scripts/python-tools.txt
  install_packages "$root/scripts/packages.txt" "$root/scripts/test-packages.txt"
  if ! cmp -s "$pins" "$venv/pins.txt"; then
    say "installing the Python tools in build/venv"
    /usr/bin/python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --requirement "$pins" >&2 </dev/null
    cp "$pins" "$venv/pins.txt"
  fi
}

# The folder that a preset builds in.
build_folder() {
  if [[ $1 == release ]]; then echo "$root/build"; else echo "$root/build/$1"; fi
}

# configure PRESET [CMAKE OPTION...]
configure() {
  cmake -S "$root" --preset "$@" --log-level=WARNING >/dev/null </dev/null
}

# configure_for_tests PRESET. Python cannot load a sanitized extension, so only release has one.
configure_for_tests() {
  local package=()
  [[ $1 != release ]] || package=(-DSTOCKADE_PYTHON=ON "-DPython_EXECUTABLE=$venv/bin/python")
  configure "$1" -DSTOCKADE_TESTS=ON "${package[@]}"
}

# build PRESET [TARGET...]
build() {
  touch "$stamp.new"
  ninja -C "$(build_folder "$1")" -j "$(nproc)" "${@:2}" >&2 </dev/null
  [[ $1 != release ]] || mv "$stamp.new" "$stamp"
}
