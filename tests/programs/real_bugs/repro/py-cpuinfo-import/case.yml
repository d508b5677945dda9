title: py-cpuinfo 5.0.0 cannot be imported
program: bug.py
