title: glam 0.16.0 does not compile
build: cargo build
run: $UNDER target/debug/report
only:
  - {os: debian13, arch: x86_64, toolchain: gcc, profile: debug, traits: none}
  - {os: debian13, arch: i386, toolchain: gcc, profile: debug, traits: none}
expect:
  - {when: {arch: i386}, outcome: build-failed}
