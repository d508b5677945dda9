title: LZ4 r131 crashes when a thread compresses with LZ4_compress_HC
project:
  source: {pypi: lz4, version: "0.8.2", sha256: 6bf49061d73d69c453e892ace4586b99ccffc7de558f921d18b9418235692ac7}
  build: cd src && $CC $CFLAGS -w -c lz4.c lz4hc.c
build: $CC $CFLAGS -I"$SRC/src" t.c "$BUILD"/src/*.o -pthread -o t
run: ./t
only:
  - {os: debian13, arch: x86_64, toolchain: gcc, profile: debug, traits: none}
  - {os: debian13, arch: x86_64, toolchain: musl, profile: debug, traits: none}
expect:
  - {when: {toolchain: musl}, outcome: crash}
