project:
  source: {debian: pigz, release: debian13}
  packages: [zlib1g-dev]
run: xrepro-tests
