title: sys-info 0.5.9 does not compile
build: cargo build
run: $UNDER target/debug/report
only:
  - {os: debian13, arch: x86_64, toolchain: gcc, profile: debug, traits: none}
  - {os: debian13, arch: arm64, toolchain: gcc, profile: debug, traits: none}
expect:
  - {when: {arch: arm64}, outcome: build-failed}
