project:
  source: {debian: golang-golang-x-sync, release: debian13}
# TestWeighted sleeps for five seconds in all.
build: xrepro-tests --compile -skip '^TestWeighted$'
run: xrepro-tests
