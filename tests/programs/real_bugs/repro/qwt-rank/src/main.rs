use qwt::{BitVector, RSNarrow, RankBin};

fn main() {
    let bits: BitVector = (0..300).map(|i| i % 3 == 0).collect();
    let index = RSNarrow::new(bits);
    assert_eq!(index.rank1(150), Some(50));
}
