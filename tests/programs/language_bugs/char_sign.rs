use std::os::raw::c_char;

fn digit(table: &[c_char], index: usize) -> Option<u8> {
    let value = table[index] as i32; // the fault
    (value >= 0).then_some(value as u8)
}

fn main() {
    let table = [3 as c_char, -1i32 as c_char];
    assert_eq!(digit(&table, 0), Some(3));
    assert_eq!(digit(&table, 1), None);
}
