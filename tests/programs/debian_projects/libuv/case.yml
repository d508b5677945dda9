project:
  source: {debian: libuv1, release: debian13}
  build: cmake -B "$BUILD" && make -C "$BUILD" -j"$XREPRO_JOBS" uv_run_tests_a
# The tests of these families use no address but loopback.
run: |
  families='async|barrier|condvar|fork|fs|idle|kill|loop|pipe|poll|semaphore|signal|spawn|thread|timer|we_get|tcp_ping_pong'
  # These two fail if the process is kept waiting for 50 ms, as it is on a busy machine.
  hurried='idle_starvation|timer_from_check'
  cp -R "$SRC/test" .
  export UV_RUN_AS_ROOT=1
  for name in $("$BUILD/uv_run_tests_a" --list | cut -d' ' -f1 | grep -E "^($families)(_|$)" | grep -vxE "$hurried"); do
      "$BUILD/uv_run_tests_a" "$name" 2>&1 | sed -E 's/^((not )?ok) [0-9]+/\1/'
  done | tee tests.tap
  echo "1..$(grep -cE '^(not )?ok' tests.tap)" >>tests.tap
# Its echo server asserts that shutdown works after the peer has gone, which a Mac refuses. No test looks at that.
ignore_crashes: [uv_run_tests_a]
collect: {tap: tests.tap}
timeout: 5m
