use std::collections::HashMap;

pub fn usage(files: &[(&str, u64)]) -> Result<HashMap<String, usize>, String> {
    let mut found = HashMap::new();
    for (name, bytes) in files {
        found.insert(name.to_string(), units::sectors(*bytes, macros::sector_bytes!())?);
    }
    Ok(found)
}

pub fn bucket(key: u64) -> usize {
    key.wrapping_mul(0x9e37_79b9_7f4a_7c15) as usize % 8
}
