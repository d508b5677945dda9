title: bitstruct 8.22.0 packs a sensor's record wrongly
program: bug.py
