title: c-blosc 1.14.0 crashes when it decompresses
project:
  source: {pypi: numcodecs, version: "0.5.4", sha256: 8579e9ea11fba76844e83fa873c1935546caf640ecad4e72b42395f93e7fdee4}
  build: cd c-blosc/blosc && $CC $CFLAGS -w -c blosclz.c fastcopy.c
build: $CC $CFLAGS -I"$SRC/c-blosc/blosc" t.c "$BUILD"/c-blosc/blosc/*.o -o t
run: ./t
only:
  - {os: debian13, arch: x86_64, toolchain: gcc, profile: debug, traits: none}
  - {os: debian13, arch: armhf, toolchain: gcc, profile: debug, traits: none}
expect:
  - {when: {arch: armhf}, outcome: crash}
