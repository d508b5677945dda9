title: cbor2 5.4.5 cannot load a map whose key has a tag
program: bug.py
project:
  source: {pypi: cbor2, version: 5.4.5, sha256: 2256fdcc11613b0297a4b844e268d20db4f7d4be79d2002f51613bd8105366ef}
  patches: [no-pkg-resources.patch]
