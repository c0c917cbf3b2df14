#!/usr/bin/env bash
# Installs the wheel for another platform, and runs pytest there on this x86-64 Linux machine.
#
#   emulate.sh wine|arm [PYTEST ARGUMENTS]     without arguments, it runs journey.py
#
# Needs uv, micromamba, and Debian's wine or qemu-user-static. The environments are kept in EMULATE_HOME.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
platform=${1:-}
shift || true
place=${EMULATE_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/w2vtui-emulate}/$platform
env=$place/python

case $platform in
wine)
    conda=(--platform win-64 python=3.12)
    target=(--target "$env/Lib/site-packages" --python-platform x86_64-pc-windows-msvc)
    python=(wine "$env/python.exe")
    ;;
arm)
    conda=(--platform linux-aarch64 python=3.12 libstdcxx sysroot_linux-aarch64=2.28)
    target=(--target "$env/lib/python3.12/site-packages" --python-platform aarch64-manylinux_2_28)
    python=(qemu-aarch64-static -cpu neoverse-n1 -L "$env/aarch64-conda-linux-gnu/sysroot" "$env/bin/python3.12")
    ;;
*)
    echo "Usage: $0 wine|arm [PYTEST ARGUMENTS]" >&2
    exit 2
    ;;
esac
for tool in uv micromamba "${python[0]}"; do
    command -v "$tool" >/dev/null || { echo "This check needs $tool on the PATH." >&2; exit 1; }
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export WINEPREFIX=$place/prefix WINEDEBUG=-all WINEDLLOVERRIDES="mscoree=;mshtml="

if [[ ! -e $place/ready ]]; then
    rm -rf "$env"
    micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$env" "${conda[@]}"
    if [[ $platform == wine ]]; then
        wine winecfg -v win10
        rm "$env/DLLs/_wmi.pyd"  # it does not work under Wine, and Python can do without it
    fi
    touch "$place/ready"
fi

uv build --quiet --wheel --out-dir "$scratch" "$checkout"
wheel=$(echo "$scratch"/*.whl)
uv pip install --quiet "${target[@]}" --python-version 3.12 --only-binary :all: --reinstall-package w2vtui "$wheel[dev]"

# The tests are copied away from the checkout, so that they import the wheel.
cp -r "$checkout/tests" "$checkout/docs" "$checkout/README.md" "$checkout/sample_corpora" "$checkout/pyproject.toml" "$scratch"
cd "$scratch"
unset PYTHONDONTWRITEBYTECODE
if [[ $platform == wine ]]; then
    export WINEDLLOVERRIDES="$WINEDLLOVERRIDES;ucrtbase=n,b" WINEPATH="Z:$env/Library/bin"
else
    # The kernel cannot start an Arm program by itself, so Python is told to start itself through qemu.
    printf '#!/bin/sh\nPYTHONEXECUTABLE="$0" exec %s"$@"\n' "$(printf '%q ' "${python[@]}")" >"$env/bin/emulated"
    chmod +x "$env/bin/emulated"
    python=("$env/bin/emulated")
fi
# Through pipes, since Windows' Python cannot use a Linux terminal or file as its streams.
true | "${python[@]}" -m pytest -v "${@:-tests/platforms/journey.py}" 2>&1 | cat
