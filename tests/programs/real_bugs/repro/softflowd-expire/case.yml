title: softflowd 1.1.0 logs a wrong end time for a flow
project:
  source: {debian: softflowd, release: debian12}
  packages: [libpcap-dev]
  build: xrepro-build
build: $CC $CFLAGS capture.c -o capture
run: |
  ./capture > one.pcap
  $UNDER "$BUILD/softflowd" -D -c none -r one.pcap > log 2>&1
  grep EXPIRED log
  grep -q "finish:2023-11-1.T..:..:20.250 tcp>:00" log
only:
  - {os: debian13, arch: x86_64, toolchain: gcc, profile: debug, traits: none}
  - {os: debian13, arch: armhf, toolchain: gcc, profile: debug, traits: none}
expect:
  - {when: {arch: armhf}, outcome: fail}
