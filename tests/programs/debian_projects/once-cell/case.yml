project:
  source: {debian: rust-once-cell, release: debian13}
# This leaves out the tests of the documentation, which each run would compile, and the example that reentrant_init runs.
build: xrepro-tests --compile --tests
# The other two take long on few cores: one has 1,000 threads, and the other's threads spin.
run: xrepro-tests --skip reentrant_init --skip get_or_init_stress --skip does_not_leak_partially
