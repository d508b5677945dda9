title: ryu 0.2.3 prints another number
build: cargo build
run: $UNDER target/debug/report
only:
  - {os: debian12, arch: x86_64, toolchain: gcc, profile: debug, traits: none}
  - {os: debian12, arch: s390x, toolchain: gcc, profile: debug, traits: none}
expect:
  - {when: {arch: s390x}, outcome: fail}
