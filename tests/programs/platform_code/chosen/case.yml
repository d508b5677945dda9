# The build chooses the file, so no condition in the source can be switched off.
build: |
  case $XREPRO_ARCH in arm64) kernel=scale_arm.c ;; *) kernel=scale.c ;; esac
  $CC $CFLAGS main.c $kernel -o main
run: ./main
