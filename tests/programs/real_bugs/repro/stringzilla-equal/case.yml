title: StringZilla 3.10.10 finds two different strings equal
project:
  source: {pypi: stringzilla, version: "3.10.10", sha256: 4cf002fc70ab4f88dcc2c329d8bd069a056c52f2527d241fa78a84ae7b3ca877}
  build: "true"
build: $CC $CFLAGS -I"$SRC/include" t.c -o t
run: ./t
only:
  - {os: debian13, arch: x86_64, toolchain: gcc, profile: debug, traits: none}
  - {os: debian13, arch: arm64, toolchain: gcc, profile: debug, traits: none}
expect:
  - {when: {arch: arm64}, outcome: fail}
