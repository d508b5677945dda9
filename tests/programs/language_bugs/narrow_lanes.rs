#[cfg(target_arch = "aarch64")]
fn sum(bytes: &[u8; 16]) -> u32 {
    use std::arch::aarch64::{vaddvq_u8, vld1q_u8};
    unsafe {
        let lanes = vld1q_u8(bytes.as_ptr());
        vaddvq_u8(lanes) as u32 // the fault
    }
}

#[cfg(not(target_arch = "aarch64"))]
fn sum(bytes: &[u8; 16]) -> u32 {
    bytes.iter().map(|byte| u32::from(*byte)).sum()
}

fn main() {
    assert_eq!(sum(&[2; 16]) / 16, 2);
    assert_eq!(sum(&[200; 16]) / 16, 200);
}
