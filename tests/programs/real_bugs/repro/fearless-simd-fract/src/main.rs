use fearless_simd::{dispatch, f32x4, Level, Simd, SimdFloat, SimdInto};

#[inline(always)]
fn phases<S: Simd>(simd: S, cycles: [f32; 4]) -> [f32; 4] {
    let cycles: f32x4<S> = cycles.simd_into(simd);
    cycles.fract().into()
}

fn main() {
    let found = dispatch!(Level::new(), simd => phases(simd, [0.25, 7.5, 1000.75, 5e9]));
    assert_eq!(found, [0.25, 0.5, 0.75, 0.0]);
}
