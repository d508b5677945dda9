use std::fs::{self, File};
use std::os::unix::fs::FileExt;

fn main() -> std::io::Result<()> {
    let offset = 5 << 30;
    let file = File::options().read(true).write(true).create(true).open("sparse.bin")?;
    fs::remove_file("sparse.bin")?;
    file.write_all_at(b"trailer", offset)?;
    let map = unsafe { memmap2::MmapOptions::new().offset(offset).len(7).map(&file)? };
    assert_eq!(&map[..], b"trailer");
    Ok(())
}
