title: msgspec 0.6.0 does not read back a time that it wrote
program: bug.py
project: {source: {path: .}}
