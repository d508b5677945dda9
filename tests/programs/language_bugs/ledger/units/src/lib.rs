pub fn sectors(bytes: u64, each: usize) -> Result<usize, String> {
    let bytes = bytes as usize; // the fault
    match bytes / each {
        0 => Err(format!("{bytes} bytes are less than a sector")),
        count => Ok(count),
    }
}
