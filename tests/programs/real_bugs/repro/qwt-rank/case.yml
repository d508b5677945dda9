title: qwt 0.3.1 panics when it counts the bits of a vector
build: cargo build
run: $UNDER target/debug/report
only:
  - {os: debian13, arch: x86_64, toolchain: gcc, profile: debug, traits: none}
  - {os: debian13, arch: armhf, toolchain: gcc, profile: debug, traits: none}
expect:
  - {when: {arch: armhf}, outcome: fail}
