use chrono::{Datelike, Local, TimeZone};

fn main() {
    let expiry = Local.timestamp(2_224_713_600, 0);
    println!("{expiry}");
    assert_eq!(expiry.year(), 2040);
}
