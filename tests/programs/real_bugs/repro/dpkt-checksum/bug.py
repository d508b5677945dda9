"""Builds an ICMP echo request, and checks it as its receiver would."""

import dpkt

echo = dpkt.icmp.ICMP.Echo(id=7, seq=1, data=b"hello")
packet = bytes(dpkt.icmp.ICMP(type=dpkt.icmp.ICMP_ECHO, data=echo))
assert packet.hex() == "0800b4250007000168656c6c6f", packet.hex()
