// The wrong bytes are only ever read by the standard library's formatting.
use std::collections::HashSet;

#[derive(PartialEq, Eq, Hash)]
struct Port(u16);

fn main() {
    let ports: HashSet<Port> = [Port(80), Port(80)].into();
    let mut bytes = vec![ports.len() as u8];
    bytes.extend(443u16.to_ne_bytes()); // the fault
    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(hex, "01bb01");
}
