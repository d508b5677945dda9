title: chrono 0.4.19 turns a local time in 2040 into another date
build: cargo build
run: $UNDER target/debug/report
only:
  - {os: debian13, arch: x86_64, toolchain: gcc, profile: debug, traits: none}
  - {os: debian13, arch: armhf, toolchain: gcc, profile: debug, traits: none}
expect:
  - {when: {arch: armhf}, outcome: fail}
