fn payload(packet: &[u8]) -> &[u8] {
    let length = u16::from_ne_bytes([packet[0], packet[1]]) as usize; // the fault
    &packet[2..2 + length]
}

fn main() {
    println!("{:?}", payload(&[2, 0, 7, 9]));
}
