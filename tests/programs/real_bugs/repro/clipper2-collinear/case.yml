title: Clipper2 1.3.0 keeps a point that lies on a straight edge
project:
  source: {pypi: pyclipr, version: "0.1.7", sha256: bbca6f6bcd665107608085efdd3d57dfd1efae6f8ea59dbc8d9be24cac418ac3}
  build: "true"
build: $CXX $CXXFLAGS -std=c++17 -I"$SRC/external/clipper2/CPP/Clipper2Lib/include" t.cpp -o t
run: ./t
only:
  - {os: debian13, arch: x86_64, toolchain: clang, profile: debug, traits: none}
  - {os: debian13, arch: arm64, toolchain: clang, profile: debug, traits: none}
expect:
  - {when: {arch: arm64}, outcome: fail}
