version: 1
project: {source: {path: .}}
matrix: {arch: [x86_64]}
