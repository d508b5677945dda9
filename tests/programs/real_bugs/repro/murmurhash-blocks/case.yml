title: murmurhash 1.0.6 computes another hash
project:
  source: {pypi: murmurhash, version: "1.0.6", sha256: 00a5252b569d3f914b5bd0bce72d2efe9c0fb91a9703556ea1b608b141c68f2d}
  build: $CXX $CXXFLAGS -w -Imurmurhash/include -c murmurhash/MurmurHash3.cpp
build: $CXX $CXXFLAGS -I"$SRC/murmurhash/include" t.cpp "$BUILD/MurmurHash3.o" -o t
run: ./t
only:
  - {os: debian12, arch: x86_64, toolchain: gcc, profile: debug, traits: none}
  - {os: debian12, arch: s390x, toolchain: gcc, profile: debug, traits: none}
expect:
  - {when: {arch: s390x}, outcome: fail}
