title: tiny-keccak 1.4.2 computes a wrong SHA3-256
build: cargo build
run: $UNDER target/debug/report
only:
  - {os: debian12, arch: x86_64, toolchain: gcc, profile: debug, traits: none}
  - {os: debian12, arch: s390x, toolchain: gcc, profile: debug, traits: none}
expect:
  - {when: {arch: s390x}, outcome: fail}
