#!/usr/bin/env bash
# Usage: make-bundle.sh FOLDER
# Gathers the installed Debian libraries that wick needs, for a machine with no package manager and no network.
set -euo pipefail

bundle=$1
mkdir -p "$bundle/include" "$bundle/lib"

cp -rL /usr/include/{armadillo,armadillo_bits,CLI,doctest,hwy,minizip,nlohmann,utf8proc.h,zlib.h,zconf.h} "$bundle/include"
cp -L /usr/include/"$(g++ -print-multiarch)"/{cblas.h,openblas_config.h} "$bundle/include"

for name in openblas hwy minizip utf8proc z; do
  library=$(g++ -print-file-name="lib$name.so")
  soname=$(objdump -p "$library" | awk '$1 == "SONAME" { print $2 }')
  cp -L "$library" "$bundle/lib/$soname"
  ln -sf "$soname" "$bundle/lib/lib$name.so"
  # OpenBLAS needs Fortran's runtime. The C and C++ runtimes come with the other machine's compiler.
  ldd "$library" | awk '/libgfortran|libquadmath/ { print $3 }' | xargs -r cp -L -t "$bundle/lib"
done
echo "The bundle is in $bundle. Copy it to the other machine with the source tree."
