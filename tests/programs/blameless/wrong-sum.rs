// Fails on every machine.
fn main() {
    assert_eq!((1..10).sum::<u32>(), 55);
}
