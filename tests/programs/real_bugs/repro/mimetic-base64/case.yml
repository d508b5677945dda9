title: mimetic 0.9.8 garbles a base64 body of two lines
project:
  source: {debian: mimetic, release: debian13}
  build: $CXX $CXXFLAGS -std=gnu++98 -w -I. -c mimetic/codec/base64.cxx
build: $CXX $CXXFLAGS -std=gnu++98 -w -I"$SRC" t.cpp "$BUILD/base64.o" -o t
run: ./t
only:
  - {os: debian13, arch: x86_64, toolchain: gcc, profile: debug, traits: none}
  - {os: debian13, arch: arm64, toolchain: gcc, profile: debug, traits: none}
expect:
  - {when: {arch: arm64}, outcome: fail}
