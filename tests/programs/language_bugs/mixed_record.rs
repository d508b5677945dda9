// Only the length is written in the machine's own order. All else that differs on the way agrees in the end.
use std::collections::HashMap;

fn checksum(bytes: &[u8]) -> u32 {
    let word = |chunk: &[u8]| u32::from_le(unsafe { chunk.as_ptr().cast::<u32>().read_unaligned() });
    bytes.chunks_exact(4).map(word).fold(0, u32::wrapping_add)
}

fn record(kinds: &HashMap<u32, u16>, id: u32, body: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    out.extend_from_slice(&kinds[&id].to_le_bytes());
    out.extend_from_slice(&(body.len() as u16).to_ne_bytes()); // the fault
    out.extend_from_slice(&checksum(body).to_be_bytes());
    body.iter().for_each(|byte| out.push(*byte));
    out
}

fn main() {
    let kinds: HashMap<u32, u16> = (1..40).map(|id| (id, id as u16 + 256)).collect();
    let made = record(&kinds, 7, &[1; 400]);
    assert_eq!(checksum(&[1, 0, 0, 0]), 1);
    assert_eq!(made[..8], [7, 1, 144, 1, 100, 100, 100, 100]);
}
