fn as_bytes(words: &[u32]) -> &[u8] {
    unsafe { std::slice::from_raw_parts(words.as_ptr().cast::<u8>(), words.len() * 4) } // the fault
}

fn fingerprint(bytes: &[u8]) -> String {
    let mut sum = 17u32;
    for byte in bytes {
        sum = sum.wrapping_mul(31) ^ u32::from(*byte);
    }
    format!("{sum:08x}")
}

fn main() {
    let words: Vec<u32> = (1..4).map(|number| number * 1000).collect();
    let wanted: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    assert_eq!(fingerprint(as_bytes(&words)), fingerprint(&wanted));
}
