title: PortAudio 19.6.0 loses the negative half of a wave in 8-bit output
project:
  source: {debian: portaudio19, release: debian13}
  build: $CC $CFLAGS -Iinclude -Isrc/common -c src/common/pa_converters.c src/common/pa_dither.c
build: $CC $CFLAGS -I"$SRC/include" -I"$SRC/src/common" t.c "$BUILD"/*.o -lm -o t
run: ./t
only:
  - {os: debian13, arch: x86_64, toolchain: gcc, profile: debug, traits: none}
  - {os: debian13, arch: arm64, toolchain: gcc, profile: debug, traits: none}
expect:
  - {when: {arch: arm64}, outcome: fail}
