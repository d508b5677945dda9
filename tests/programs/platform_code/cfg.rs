// Fault: line 4.
#[cfg(target_arch = "aarch64")]
fn rounded_up(size: u32) -> u32 {
    (size + 16) & !15
}

#[cfg(not(target_arch = "aarch64"))]
fn rounded_up(size: u32) -> u32 {
    size.next_multiple_of(16)
}

fn main() {
    let total: u32 = [3, 32, 40].into_iter().map(rounded_up).sum();
    assert_eq!(total, 96);
}
