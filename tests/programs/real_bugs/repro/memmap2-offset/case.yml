title: memmap2 0.7.0 maps the wrong part of a large file
build: cargo build
run: $UNDER target/debug/report
only:
  - {os: debian13, arch: x86_64, toolchain: gcc, profile: debug, traits: none}
  - {os: debian13, arch: armhf, toolchain: gcc, profile: debug, traits: none}
expect:
  - {when: {arch: armhf}, outcome: fail}
