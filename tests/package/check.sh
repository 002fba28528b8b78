#!/usr/bin/env bash
# Usage: check.sh BUILD [COMPONENT...]
# Installs BUILD, and builds and runs a user's programs against it, with find_package and with pkg-config.
set -euo pipefail
source "$(dirname "$0")/../mpi/local.sh"

components=("${@:2}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$(dirname "$0")" "$work/app"
cmake --install "$1" --prefix "$work/prefix" >/dev/null
cd "$work"
libraries=$(dirname "$(find "$work/prefix" -name pkgconfig)")

configure() { cmake -S app -B build -DCMAKE_PREFIX_PATH="$work/prefix" -DCOMPONENTS="$1"; }
configure "$(IFS=';' && echo "${components[*]}")" >/dev/null
cmake --build build -j "$(nproc)" >/dev/null

export PKG_CONFIG_PATH=$libraries/pkgconfig
c++ -std=c++20 -fsyntax-only app/train.cpp $(pkg-config --cflags wick)
for program in train layer "${components[@]}"; do
  package=wick-$program
  [[ $program != @(train|layer) ]] || package=wick
  c++ "build/CMakeFiles/$program.dir/$program.cpp.o" $(pkg-config --libs "$package") -Wl,-rpath,"$libraries" -o "$program"
  launcher=()
  [[ $program != mpi ]] || launcher=(mpirun -n 2)
  "${launcher[@]}" "build/$program"
  "${launcher[@]}" "./$program"
done
[[ ! -e prefix/bin/wick ]] || prefix/bin/wick info >/dev/null

if configure absent >log 2>&1 || ! grep -q 'no component absent' log; then
  echo "find_package did not refuse an unknown component." >&2
  exit 1
fi

# find_package(wick QUIET) never aborts. Only a static library needs its dependencies, so only that can miss them.
finds() {
  rm -rf quiet
  cmake -S app/optional -B quiet -DCMAKE_PREFIX_PATH="$work/prefix" "${@:2}" >log 2>&1
  grep -qx -- "-- found:$1" log || { cat log && echo "With ${*:2}, it should have found:$1" && exit 1; } >&2
}
unless_static() { [[ -e $libraries/libwick.a ]] || echo " $1"; }
finds "$(unless_static wick)" -DCMAKE_FIND_ROOT_PATH="$work" -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY
finds " wick" -DOPTIONAL=absent
for component in "${components[@]}"; do
  finds " wick $component" -DOPTIONAL="$component"
  finds " wick$(unless_static "$component")" -DOPTIONAL="$component" -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON -DWICK_PROTOBUF_LIBRARY=
done

for library in "$libraries"/libwick*.so; do
  [[ -e $library ]] || continue
  if nm --dynamic --defined-only --just-symbols "$library" | grep -vP '^_Z[A-Z]*(hn\d+_N[A-Z]*)?4wick(?!10CpuBackend|\d+N_)'; then
    echo "$(basename "$library") exports those symbols, which are not part of its interface." >&2
    exit 1
  fi
done
echo "A user's programs work with the installed package."
